#include "rpc/overlay_settings.h"

#include "wire/node_ref.h"

const Field PARAM_SELECTION = {"selection", FIELD_JSON,
                               "Outline these subtrees. Any that do not exist are passed over.",
                               .schema = "NodeRefs", .nullable = true};
const Field PARAM_HOVER = {"hover", FIELD_JSON, "Outline this subtree, in another colour.",
                           .schema = "NodeRef", .nullable = true};
const Field PARAM_GRID = {"grid", FIELD_JSON, "Show a grid on the ground.", .schema = "Grid",
                          .nullable = true};

static const Field SPACING = {"spacing", FIELD_NUMBER, RANGE_POSITIVE};
static const Field HEIGHT = {"height", FIELD_NUMBER};
static const Field COLOR = {"color", FIELD_COLOR, .initial.color.rgb = {0.55, 0.57, 0.6}};
static const Field OPACITY = {"opacity", FIELD_NUMBER, .range = {0, 1}, .initial.number = 0.6};
static const FieldTable GRID_KEYS = FIELD_TABLE(&SPACING, &HEIGHT, &COLOR, &OPACITY);

static bool read_selection(JsonText text, ViewSettings *settings, Error *error) {
    NodeRefs *nodes = text.start ? g_rc_box_new0(NodeRefs) : NULL;
    view_settings_set_outlined(settings, OUTLINE_SELECTION, nodes);
    return !nodes || wire_read_node_refs("it", text, nodes, error);
}

static bool read_hover(JsonText text, ViewSettings *settings, Error *error) {
    NodeRefs *nodes = text.start ? g_rc_box_new0(NodeRefs) : NULL;
    view_settings_set_outlined(settings, OUTLINE_HOVER, nodes);
    if (nodes) {
        list_push(nodes, (NodeRef){0});
    }
    return !nodes || wire_read_node_ref("it", text, nodes->items, error);
}

static bool read_grid(JsonText text, ViewSettings *settings, Error *error) {
    settings->overlays.grid = (Grid){0};
    if (!text.start || *text.start == 'f') {
        return true;
    }
    if (*text.start != 't' && !json_is_object(text)) {
        return wire_refuse(&(Field){"it"}, "true, false or an object", text, error);
    }
    g_auto(Members) keys = {0};
    if (!wire_read_members(NULL, GRID_KEYS, "key", json_is_object(text) ? text : (JsonText){0},
                           &keys, error)) {
        return false;
    }
    settings->overlays.grid =
        (Grid){members_get(&keys, OPACITY.name)->number, members_get(&keys, SPACING.name)->number,
               members_get(&keys, HEIGHT.name)->number,
               vec3_from(members_get(&keys, COLOR.name)->color.rgb)};
    return true;
}

bool overlay_settings_read(const Call *call, ViewSettings *settings, Error *error) {
    static const struct {
        const Field *param;
        bool (*read)(JsonText text, ViewSettings *settings, Error *error);
    } READERS[] = {
        {&PARAM_SELECTION, read_selection}, {&PARAM_HOVER, read_hover}, {&PARAM_GRID, read_grid}};
    for (size_t i = 0; i < G_N_ELEMENTS(READERS); i++) {
        const char *name = READERS[i].param->name;
        if (call_names(call, name) &&
            !READERS[i].read(call_get(call, name)->json, settings, error)) {
            error_prefix(error, "%s", name);
            error_set_field(error, name);
            return false;
        }
    }
    return true;
}
