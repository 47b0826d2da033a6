#include "flat/record.h"

#include "image/color.h"
#include "scene/nodes/light.h"

Occasion record_occasion(const Record *record) {
    Occasion at = {record_scene(record), record->link, record->fields, record_path(record),
                   record->passed_over};
    const Record *parent = record->parent;
    if (parent) {
        at.parent_scene = record_scene(parent);
        at.parent = record_node(parent);
        at.parent_fields = parent->fields;
        at.parent_instance = record_path(parent);
    }
    return at;
}

State *record_state(const Record *record) {
    Occasion at = record_occasion(record);
    return record->inside ? state_retain(record->inside) : state_enter(record->entering, &at);
}

bool record_is_active(const Record *record) {
    bool later_level = record->previous && record->parent->fields->type == &TYPE_LOD;
    return !later_level && !record->passed_over &&
           field_value(record->fields, NODE_VISIBLE)->boolean;
}

const char *record_inline(const Record *record) {
    const char *outer = enclosure_inline(record->entering->enclosure);
    return !outer && record->parent && !record->link->parent ? record_node(record->parent)->id
                                                             : outer;
}

Lamp record_make_lamp(const Record *record) {
    const FieldSet *fields = record->fields;
    const State *state = record->inside;
    Lamp lamp = {
        .kind = (LampKind)field_value(fields, LIGHT_KIND)->choice,
        .global = light_is_global(fields, state),
        .instance = record_path(record),
        .node = record_node(record),
        .nesting = enclosure_nesting(state->enclosure),
        .position = state->world.origin,
        .direction = vec3_unit(vec3_scale(state->world.axes[2], -1)),
        .range = field_value(fields, LIGHT_RANGE)->number,
        .decay = field_value(fields, LIGHT_DECAY)->number,
        .inner_angle = field_value(fields, LIGHT_INNER_ANGLE)->number,
        .outer_angle = field_value(fields, LIGHT_OUTER_ANGLE)->number,
        .softness = field_value(fields, LIGHT_SOFTNESS)->number,
        .shadows = field_value(fields, LIGHT_SHADOWS)->boolean,
    };
    if (!(vec3_length(lamp.direction) > 0)) {
        lamp.direction = VEC3(0, 0, -1);
    }
    for (int i = 0; i < 3; i++) {
        lamp.color.at[i] = color_to_linear(field_value(fields, LIGHT_COLOR)->color.rgb[i]) *
                           field_value(fields, LIGHT_INTENSITY)->number;
    }
    return lamp;
}
