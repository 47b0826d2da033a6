#include "formats/package.h"

#include <string.h>

#include "base/json_number.h"
#include "base/json_writer.h"
#include "base/message.h"
#include "scene/assets.h"
#include "scene/nodes/root.h"
#include "scene/references.h"
#include "wire/ops.h"
#include "wire/write.h"

static const char MAGIC[] = "DIORAMA\n";
enum { MAGIC_SIZE = sizeof MAGIC - 1, VERSION = 1, ALIGNMENT = 8 };

static size_t padded(size_t size) {
    return (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

static void write_asset_list(GString *out, const AssetSet *assets) {
    size_t offset = 0;
    json_open_array(out, "assets");
    LIST_EACH (asset, &assets->all) {
        size_t size = g_bytes_get_size((*asset)->content.bytes);
        json_open_object(out, NULL);
        wire_write_asset(out, "asset", *asset);
        json_put_number(out, "offset", (double)offset);
        json_put_number(out, "size", (double)size);
        json_close_object(out);
        offset += padded(size);
    }
    json_close_array(out);
}

static void write_ops(GString *out, const OpList *ops, const atomic_bool *cancelled) {
    json_open_array(out, "ops");
    for (size_t i = 0; i < ops->count && !*cancelled; i++) {
        op_list_fetch_ahead(ops, &ops->items[i]);
        wire_write_op(out, &ops->items[i]);
    }
    json_close_array(out);
}

GBytes *package_write(const OpList *ops, char up, const atomic_bool *cancelled, Error *error) {
    g_auto(AssetSet) assets = {0};
    asset_set_add_ops(&assets, ops);
    g_autoptr(GString) file = g_string_new("{");
    json_put_number(file, "format", VERSION);
    json_put_string(file, "up", (char[]){up, '\0'});
    bool is_whole = ops->items[0].kind == OP_SET;
    if (is_whole) {
        wire_write_fields(file, "root", ops->items[0].fields, 0);
    }
    write_asset_list(file, &assets);
    write_ops(file, &(OpList){ops->items + is_whole, ops->count - is_whole}, cancelled);
    json_close_object(file);
    if (file->len > UINT32_MAX - ALIGNMENT) {
        error_set(error, ERROR_LIMIT, "the scene's JSON is over 4 GiB; export it in parts");
        return NULL;
    }
    message_make_head(file);
    g_string_prepend(file, MAGIC);
    for (size_t i = 0; i < assets.all.count && !*cancelled; i++) {
        size_t size = 0;
        const char *bytes = g_bytes_get_data(assets.all.items[i]->content.bytes, &size);
        g_string_append_len(file, bytes, (gssize)size);
        g_string_append_len(file, (char[ALIGNMENT]){0}, (gssize)(padded(size) - size));
    }
    if (*cancelled) {
        error_set(error, ERROR_CANCELLED, "the export was cancelled");
        return NULL;
    }
    return g_string_free_to_bytes(g_steal_pointer(&file));
}

static const Field FORMAT = {"format", FIELD_INTEGER, .range = {VERSION, VERSION},
                             .required = true};
static const Field UP = {"up", FIELD_CHOICE, CHOICES("y", "z"), .required = true};
static const Field ROOT = {"root", FIELD_JSON};
static const Field ASSETS = {"assets", FIELD_JSON, .required = true};
static const Field OPS = {"ops", FIELD_JSON, .required = true};
static const FieldTable CONTENTS = FIELD_TABLE(&FORMAT, &UP, &ROOT, &ASSETS, &OPS);

static const Field ASSET = {"asset", FIELD_TEXT, .required = true};
static const Field OFFSET = {"offset", FIELD_INTEGER, .range = {0, 0x1p53}, .required = true};
static const Field SIZE = {"size", FIELD_INTEGER, .range = {0, 0x1p53}, .required = true};
static const FieldTable PLACE = FIELD_TABLE(&ASSET, &OFFSET, &SIZE);

// Each must follow the last, or a small file could name a great deal of memory.
static bool take_asset(JsonText text, GBytes *body, size_t *end, ImportResult *result,
                       Error *error) {
    g_auto(Members) keys = {0};
    if (!(json_is_object(text) || wire_refuse(&ASSET, "an object", text, error)) ||
        !wire_read_members(NULL, PLACE, "key", text, &keys, error)) {
        return false;
    }
    size_t offset = (size_t)members_get(&keys, OFFSET.name)->number;
    size_t size = (size_t)members_get(&keys, SIZE.name)->number;
    if (offset < *end || offset + size > g_bytes_get_size(body)) {
        return fail(error, ERROR_INVALID, "it is cut short, or its assets overlap");
    }
    *end = offset + size;
    GBytes *bytes = g_bytes_new_from_bytes(body, offset, size);
    g_ptr_array_add(result->assets, bytes);
    Digest digest = digest_of(g_bytes_get_data(bytes, NULL), size);
    DigestName name = digest_name(&digest);
    return g_ascii_strcasecmp(name.text, members_get(&keys, ASSET.name)->text) == 0 ||
           fail(error, ERROR_INVALID, "one of its assets is damaged");
}

static bool take_contents(JsonText json, GBytes *body, ImportResult *result, Error *error) {
    g_auto(Members) keys = {0};
    if (!wire_read_members(NULL, CONTENTS, "key", json, &keys, error)) {
        return false;
    }
    JsonText assets = members_get(&keys, ASSETS.name)->json;
    result->ops = members_get(&keys, OPS.name)->json;
    result->root = members_get(&keys, ROOT.name)->json;
    result->up = *UP.choices[members_get(&keys, UP.name)->choice];
    if (!json_is_array(assets) || !json_is_array(result->ops)) {
        return fail(error, ERROR_INVALID, "its assets and ops must be lists");
    }
    size_t end = 0;
    for (JsonCursor asset = json_cursor(assets); json_next(&asset);) {
        if (!take_asset(asset.value, body, &end, result, error)) {
            return false;
        }
    }
    return true;
}

bool package_read(GBytes *file, ImportResult *result, Error *error) {
    size_t size = g_bytes_get_size(file);
    if (size < MAGIC_SIZE || memcmp(g_bytes_get_data(file, NULL), MAGIC, MAGIC_SIZE) != 0) {
        return fail(
            error, ERROR_INVALID,
            "it does not start as the files of scene.export do; was it changed, or saved as text?");
    }
    *result =
        (ImportResult){.assets = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref),
                       .warnings = g_ptr_array_new_with_free_func(g_free),
                       .storage = g_bytes_new_from_bytes(file, MAGIC_SIZE, size - MAGIC_SIZE),
                       .is_package = true};
    JsonText json;
    g_autoptr(GBytes) body = NULL;
    if (!message_split(result->storage, &json, &body, error) || !json_check(&json, error) ||
        !json_is_object(json)) {
        return fail(error, ERROR_INVALID, "it is cut short, or damaged");
    }
    double format = json_read_number(json_member(json, FORMAT.name));
    if (format > VERSION) {
        return fail(
            error, ERROR_UNSUPPORTED,
            "it is of format %g, which is newer than this server reads (%d); upgrade Diorama",
            format, VERSION);
    }
    bool ok = take_contents(json, body, result, error);
    error_set_field(error, "");
    return ok;
}

typedef struct {
    WireSource source;
    const char *group;
    GHashTable *new_ids;
    size_t count;
    OpList ops;
} Part;

static char *number_node(Part *part, const char *id) {
    g_autofree char *text = g_strdup_printf("%s/%zu", part->group, ++part->count);
    char *new_id = g_ref_string_new(text);
    g_hash_table_replace(part->new_ids, g_strdup(id), new_id);
    return new_id;
}

// A group takes the root's transform and appearance. The rest is for the scene to say.
static bool add_root(Part *part, ImportResult *result, Error *error) {
    Op root = {OP_ADD};
    if (!wire_read_fields(&part->source, &TYPE_ROOT, result->root, &root, error)) {
        return false;
    }
    Value values[MOST_FIELDS];
    MASK_EACH (index, root.fields->mask) {
        values[index] = *field_value(root.fields, index);
        if (index >= NODE_OWN && index != ROOT_UP) {
            g_ptr_array_add(
                result->warnings,
                g_strdup_printf("the root's %s was left out, as the file came in as a part",
                                node_type_field(&TYPE_ROOT, index)->name));
        }
    }
    g_autoptr(FieldSet) fields =
        field_set_new(&TYPE_GROUP, root.fields->mask & ~OWN_FIELDS, values);
    op_clear(&root);
    if (fields->mask) {
        g_autoptr(GRefString) group = g_ref_string_new(part->group);
        op_list_push(&part->ops, (Op){OP_ADD, number_node(part, "root"), group, .fields = fields});
    }
    return true;
}

// The id in the part of a node that an op has named, or NULL.
static char *renamed(const Part *part, const char *id, Error *error) {
    char *new_id = g_hash_table_lookup(part->new_ids, id ? id : "root");
    if (!new_id) {
        error_set(error, ERROR_INVALID, "it names the node '%s' before adding it", id);
    }
    return new_id;
}

static bool add_op(Part *part, JsonText text, Error *error) {
    JsonText kind = json_is_object(text) ? json_member(text, "op") : (JsonText){0};
    if (!json_string_is(kind, "add") && !json_string_is(kind, "link")) {
        return fail(error, ERROR_INVALID, "it has an op that is neither add nor link");
    }
    Op op = {0};
    bool ok = wire_read_op(NULL, &part->source, text, &op, error);
    Op placed = op;
    ok = ok && (op.id || fail(error, ERROR_INVALID, "it adds a node without an id")) &&
         (op.detached || (placed.parent = renamed(part, op.parent, error))) &&
         (op.kind == OP_LINK || !g_hash_table_contains(part->new_ids, op.id) ||
          fail(error, ERROR_INVALID, "it adds the node '%s' twice", op.id)) &&
         (placed.id = op.kind == OP_ADD ? number_node(part, op.id) : renamed(part, op.id, error));
    if (ok) {
        op_list_push(&part->ops, placed);
    }
    op_clear(&op);
    return ok;
}

bool package_write_part(GString *out, ImportResult *result, Resources *resources, const char *group,
                        Error *error) {
    GMutex lock = {0};
    g_auto(RecentArrays) recent = {0};
    g_autoptr(GHashTable) new_ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                                          (GDestroyNotify)g_ref_string_release);
    g_hash_table_insert(new_ids, g_strdup("root"), g_ref_string_new(group));
    Part part = {{resources, &lock, NULL, &recent, result->held}, group, new_ids};
    bool ok = !result->root.start || add_root(&part, result, error);
    for (JsonCursor op = json_cursor(result->ops); ok && json_next(&op);) {
        ok = add_op(&part, op.value, error);
    }
    // Only now are all the new ids known.
    LIST_EACH (op, &part.ops) {
        g_autoptr(FieldSet) fields = op->fields;
        op->fields = fields ? references_redirect(fields, new_ids) : NULL;
    }
    g_autoptr(GString) list = g_string_new(NULL);
    wire_write_ops(list, NULL, &part.ops);
    json_put_entries(out, (JsonText){list->str, list->len});
    op_list_free(&part.ops);
    return ok;
}
