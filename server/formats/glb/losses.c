#include "formats/glb/losses.h"

#include "scene/deformation.h"
#include "scene/nodes/camera.h"
#include "scene/nodes/light.h"
#include "scene/nodes/root.h"

void losses_add(Losses *losses, Loss loss, const char *place, ...) {
    if (!losses->places[loss]) {
        va_list values;
        va_start(values, place);
        losses->places[loss] = g_strdup_vprintf(place, values);
        va_end(values);
    }
}

void losses_clear(Losses *losses) {
    for (int loss = 0; loss < LOSS_COUNT; loss++) {
        g_clear_pointer(&losses->places[loss], g_free);
    }
}

void losses_report(const Losses *losses, GPtrArray *warnings) {
#define LOSS_WORDS(constant, words) words,
    static const char *const WORDS[] = {LOSS_TABLE(LOSS_WORDS)};
#undef LOSS_WORDS
    for (int loss = 0; loss < LOSS_COUNT; loss++) {
        if (losses->places[loss]) {
            g_ptr_array_add(warnings,
                            g_strdup_printf("%s (see %s)", WORDS[loss], losses->places[loss]));
        }
    }
}

static void lose_if(bool lost, Losses *losses, Loss loss, const char *id) {
    if (lost) {
        losses_add(losses, loss, "'%s'", id);
    }
}

void losses_of_root(Losses *losses, const FieldSet *root, bool whole_scene) {
    const char *id = TYPE_ROOT.name;
    lose_if(field_value(root, ROOT_METERS_PER_UNIT)->number != 1, losses, LOSS_UNITS, id);
    if (whole_scene) {
        Vec3 ambient = vec3_from(field_value(root, ROOT_AMBIENT_LIGHT)->color.rgb);
        lose_if(field_is_set(root, ROOT_BACKGROUND), losses, LOSS_BACKGROUND, id);
        lose_if(vec3_largest(ambient) > 0, losses, LOSS_AMBIENT, id);
        lose_if(field_is_set(root, ROOT_ENVIRONMENT), losses, LOSS_ENVIRONMENT, id);
        lose_if(field_value(root, ROOT_EXPOSURE)->number != 1, losses, LOSS_EXPOSURE, id);
    }
}

static bool has_default_stroke(const Appearance *appearance, Topology topology) {
    const Field *field =
        &COMMON_FIELDS[topology == TOPOLOGY_LINES ? NODE_LINE_WIDTH : NODE_POINT_SIZE];
    return appearance_value(appearance, field).number == field->initial.number;
}

static void losses_of_item(Losses *losses, const Item *item, const char *id) {
    const Appearance *appearance = &item->material->appearance;
    Topology topology = item->geometry->mesh.topology;
    bool faces = topology == TOPOLOGY_TRIANGLES;
    lose_if(faces && appearance->shading == SHADING_PHONG, losses, LOSS_PHONG, id);
    lose_if(!faces && !has_default_stroke(appearance, topology), losses, LOSS_STROKES, id);
    lose_if(appearance->fog.mode != FOG_NONE, losses, LOSS_FOG, id);
    lose_if(item->enclosure && item->enclosure->within.kind == WITHIN_BILLBOARD, losses,
            LOSS_BILLBOARD, id);
    lose_if(item->on_top, losses, LOSS_ON_TOP, id);
}

static void losses_of_lamp(Losses *losses, const Lamp *lamp, const char *id) {
    bool has_position = lamp->kind == LAMP_POINT || lamp->kind == LAMP_SPOT;
    lose_if(lamp->kind == LAMP_AMBIENT, losses, LOSS_AMBIENT, id);
    lose_if(lamp->kind != LAMP_AMBIENT && !lamp->global, losses, LOSS_SCOPE, id);
    lose_if(has_position && lamp->decay != 2, losses, LOSS_DECAY, id);
    lose_if(lamp->shadows, losses, LOSS_SHADOWS, id);
}

void losses_of_record(Losses *losses, const Record *record) {
    const NodeType *type = record->fields->type;
    const char *id = record_node(record)->id;
    for (const Item *item = record->item; item; item = item->next_part) {
        losses_of_item(losses, item, id);
    }
    if (type == &TYPE_LIGHT && field_value(record->fields, LIGHT_ON)->boolean) {
        Lamp lamp = record_make_lamp(record);
        losses_of_lamp(losses, &lamp, id);
    }
    lose_if(deformation_is_present(record->fields), losses, LOSS_DEFORMATION, id);
    lose_if(type == &TYPE_LIGHT_OFF, losses, LOSS_SCOPE, id);
    lose_if(type == &TYPE_CAMERA && camera_node_intrinsics(record->fields), losses, LOSS_INTRINSICS,
            id);
    lose_if(type == &TYPE_ANCHOR, losses, LOSS_ANCHOR, id);
    lose_if(type == &TYPE_SOUND, losses, LOSS_SOUND, id);
}

void losses_of_inactive(Losses *losses, const Record *record) {
    bool is_level = field_value(record->fields, NODE_VISIBLE)->boolean && !record->passed_over;
    losses_add(losses, is_level ? LOSS_LEVELS : LOSS_HIDDEN, "'%s'", record_node(record)->id);
}
