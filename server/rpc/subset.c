#include "rpc/subset.h"

#include "scene/unfolding.h"
#include "wire/node_ref.h"
#include "wire/ops.h"

const Field PARAM_ROOT = {"root", FIELD_JSON,
                          "Show this subtree, attached or not, as if it were the scene.",
                          .schema = "NodeRef", .nullable = true};
const Field PARAM_ONLY = {"only", FIELD_JSON,
                          "Show only these subtrees, where they are and lit as they are.",
                          .schema = "NodeRefs", .nullable = true};
const Field PARAM_OVERRIDES = {"overrides", FIELD_JSON,
                               "Fields that differ in this view or picture alone.",
                               .schema = "Overrides", .nullable = true};

static const Field ID = {"id", FIELD_JSON};
static const Field PATH = {"path", FIELD_JSON};
static const Field FIELDS = {"fields", FIELD_JSON, .required = true};
static const FieldTable OVERRIDE_KEYS = FIELD_TABLE(&ID, &PATH, &FIELDS);

static bool read_root(Call *call, ViewSettings *settings, Error *error) {
    JsonText text = call_get(call, PARAM_ROOT.name)->json;
    Flat *whole = settings->flats.whole;
    Scene *scene = flat_scene(whole);
    g_auto(NodeRef) ref = {0};
    Resolved top = {scene, scene->root};
    if (text.start && !(wire_read_node_ref(PARAM_ROOT.name, text, &ref, error) &&
                        node_ref_resolve(&ref, scene, &top, error))) {
        return false;
    }
    if (top.scene != scene) {
        return fail(error, ERROR_INVALID,
                    "it is an inline's content; give the inline node instead");
    }
    if (!unfolding_check_subtree(scene, top.node, error)) {
        return false;
    }
    NodeRef *kept = text.start ? g_rc_box_dup(sizeof ref, &ref) : NULL;
    ref = (NodeRef){0};
    view_settings_set_root(settings, kept, flat_open(scene, top.node->id));
    return true;
}

static bool read_only(Call *call, ViewSettings *settings, Error *error) {
    JsonText text = call_get(call, PARAM_ONLY.name)->json;
    view_settings_set_only(settings, text.start ? g_rc_box_new0(NodeRefs) : NULL);
    bool ok = !text.start || wire_read_node_refs("it", text, settings->only, error);
    for (size_t i = 0; ok && text.start && i < settings->only->count; i++) {
        ok = flat_find_one(settings->flats.shown, &settings->only->items[i], &(Occurrence){0},
                           error);
    }
    return ok;
}

static bool read_fields(const WireSource *source, const Flat *flat, JsonText text,
                        Override *override, Error *error) {
    Resolved target;
    if (!node_ref_resolve(&override->target, flat_scene(flat), &target, error)) {
        return false;
    }
    Op op = {OP_SET};
    if (!wire_read_fields(source, node_type(target.node), text, &op, error)) {
        return false;
    }
    override->fields = op.fields;
    override->unset = op.unset;
    MASK_EACH (index, op.fields->mask | op.unset) {
        const Field *field = node_type_field(op.fields->type, index);
        if (field->fixed) {
            return fail(error, ERROR_INVALID, "%s can be changed only by an edit", field->name);
        }
    }
    return override_check(override, flat, error);
}

static bool read_override(const WireSource *source, const Flat *flat, JsonText text,
                          Override *override, Error *error) {
    g_auto(Members) keys = {0};
    if (!json_is_object(text)) {
        return wire_refuse(&(Field){"it"}, "{\"id\" or \"path\", \"fields\"}", text, error);
    }
    if (!wire_read_members(NULL, OVERRIDE_KEYS, "key", text, &keys, error)) {
        return false;
    }
    if (members_has(&keys, ID.name) == members_has(&keys, PATH.name)) {
        return fail(error, ERROR_INVALID, "give either id or path");
    }
    const char *key = members_has(&keys, ID.name) ? ID.name : PATH.name;
    return wire_read_node_ref(key, members_get(&keys, key)->json, &override->target, error) &&
           read_fields(source, flat, members_get(&keys, FIELDS.name)->json, override, error);
}

static bool read_overrides(Call *call, ViewSettings *settings, Error *error) {
    JsonText text = call_get(call, PARAM_OVERRIDES.name)->json;
    view_settings_set_overrides(settings, text.start ? g_rc_box_new0(Overrides) : NULL);
    if (!json_is_array(text)) {
        return !text.start || wire_refuse(&(Field){"it"}, "a list", text, error);
    }
    GMutex lock = {0};
    g_auto(RecentArrays) recent = {0};
    const WireSource source = {call->server->resources, &lock, NULL, &recent,
                               call_allowed_assets(call)};
    for (JsonCursor entry = json_cursor(text); json_next(&entry);) {
        list_push(settings->overrides, (Override){0});
        if (!read_override(&source, settings->flats.shown, entry.value,
                           list_last(settings->overrides), error)) {
            error_prefix(error, "entry %zu", settings->overrides->count - 1);
            return false;
        }
    }
    return true;
}

bool subset_read(Call *call, ViewSettings *settings, Error *error) {
    static const struct {
        const Field *param;
        bool (*read)(Call *call, ViewSettings *settings, Error *error);
    } READERS[] = {
        {&PARAM_ROOT, read_root}, {&PARAM_ONLY, read_only}, {&PARAM_OVERRIDES, read_overrides}};
    for (size_t i = 0; i < G_N_ELEMENTS(READERS); i++) {
        const char *name = READERS[i].param->name;
        if (call_names(call, name) && !READERS[i].read(call, settings, error)) {
            error_prefix(error, "%s", name);
            error_set_field(error, name);
            return false;
        }
    }
    return true;
}
