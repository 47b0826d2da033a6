#include "scene/nodes/light.h"

#include "scene/rule.h"

static const Field FIELDS[] = {
    {"kind", FIELD_CHOICE, "Directional and spot lights shine down their own -Z.",
     CHOICES("directional", "point", "spot", "ambient")},
    {"color", FIELD_COLOR, "The colour of the light.", .initial.color.rgb = {1, 1, 1}},
    {"intensity", FIELD_NUMBER,
     "At 1, white light square on shows a matte surface in its own colour; for point and spot "
     "lights, at a distance of 1.",
     RANGE_NOT_NEGATIVE, .initial.number = 1},
    {"range", FIELD_NUMBER, "The distance by which it has faded to nothing; 0 is no end.",
     RANGE_NOT_NEGATIVE},
    {"decay", FIELD_NUMBER, "It falls off as distance to this power: 2 is physical, 0 is none.",
     .range = {0, 8}, .initial.number = 2},
    {"inner_angle", FIELD_NUMBER, "A spot is at full strength within this angle of its axis.",
     .range = {0, 90}},
    {"outer_angle", FIELD_NUMBER, "A spot ends at this angle from its axis.",
     .range = {0, 90, .above_min = true}, .initial.number = 45},
    {"on", FIELD_BOOLEAN, "Whether it shines.", .initial.boolean = true},
    {"global", FIELD_BOOLEAN,
     "True lights the whole scene. False joins the state where it stands, and lights what follows; "
     "so does any light below a lod, instances or inline node.",
     .initial.boolean = true},
    {"shadows", FIELD_BOOLEAN,
     "Whether shapes keep a directional or spot light from those behind them."},
    {"softness", FIELD_NUMBER,
     "The angle that the source spans, seen from what it lights. It blurs shadows with their "
     "distance from the shapes that cast them.",
     .range = {0, 45}, .initial.number = 4},
};

bool light_is_global(const FieldSet *fields, const State *state) {
    return field_value(fields, LIGHT_GLOBAL)->boolean &&
           !(state->enclosure && state->enclosure->sealed);
}

static void apply(State *state, const Occasion *at) {
    if (!light_is_global(at->fields, state)) {
        LightScope *before = state->lights;
        state->lights = light_scope_get(at->scene->resources, before, at->instance,
                                        enclosure_nesting(state->enclosure));
        resource_release(before);
    }
}

static void warn(const Scene *scene G_GNUC_UNUSED, const Node *node, GPtrArray *warnings) {
    const char *kind = FIELDS[LIGHT_KIND - NODE_OWN].choices[node_value(node, LIGHT_KIND)->choice];
    if (node_value(node, LIGHT_SHADOWS)->boolean && !g_str_equal(kind, "directional") &&
        !g_str_equal(kind, "spot")) {
        g_ptr_array_add(warnings, g_strdup_printf("shadows does nothing, since only directional "
                                                  "and spot lights cast them, and its kind is %s",
                                                  kind));
    }
}

const NodeType TYPE_LIGHT = {
    .name = "light",
    .doc = "A source of light, once for each visible path to it.",
    .restore = RESTORE_TRANSFORM,
    .no_appearance = true,
    .fields = SPAN(FIELDS),
    .apply = apply,
    .warn = warn,
};
