#include "wire/op_list.h"

#include "wire/ops.h"

enum { OPS_A_TURN = 256, OPS_A_STRETCH = 16 * OPS_A_TURN };

typedef struct {
    JsonText text;
    Op op;
    bool read;
} Entry;

typedef struct {
    const Scene *scene;
    const WireOps *from;
    GMutex lock;
    LIST(Entry) entries;
} Stretch;

static bool read_entry(Stretch *stretch, RecentArrays *recent, Entry *entry, Error *error) {
    const WireSource source = {stretch->scene->resources, &stretch->lock, stretch->from->attachment,
                               recent, stretch->from->allowed};
    op_clear(&entry->op);
    entry->read = wire_read_op(stretch->scene, &source, entry->text, &entry->op, error);
    return entry->read;
}

static void read_ahead(void *data, size_t turn) {
    Stretch *stretch = data;
    g_auto(RecentArrays) recent = {0};
    size_t end = MIN((turn + 1) * OPS_A_TURN, stretch->entries.count);
    Error ignored;
    for (size_t i = turn * OPS_A_TURN; i < end; i++) {
        read_entry(stretch, &recent, &stretch->entries.items[i], &ignored);
    }
}

// The ops before a `set` or a `splice` may have made its node, or replaced it with one of another
// type.
static bool is_ready(const Scene *scene, const Entry *entry) {
    if (!entry->read || (entry->op.kind != OP_SET && entry->op.kind != OP_SPLICE)) {
        return entry->read;
    }
    const Node *node = scene_find(scene, entry->op.id);
    return node && node_type(node) == entry->op.fields->type;
}

static bool apply_stretch(Edit *edit, Pool *pool, Stretch *stretch, Error *error) {
    size_t turns = (stretch->entries.count + OPS_A_TURN - 1) / OPS_A_TURN;
    if (turns > 1) {
        pool_for_each(pool, LANE_QUERY, turns, read_ahead, stretch);
    }
    g_auto(RecentArrays) recent = {0};
    const WireOps *from = stretch->from;
    bool ok = true;
    LIST_EACH (entry, &stretch->entries) {
        ok = ok && (is_ready(edit->scene, entry) || read_entry(stretch, &recent, entry, error)) &&
             (!from->adapt || from->adapt(from->data, edit->scene, &entry->op, error)) &&
             edit_apply(edit, &entry->op, error);
        op_clear(&entry->op);
    }
    stretch->entries.count = 0;
    return ok;
}

bool wire_apply_ops(Edit *edit, Pool *pool, const WireOps *ops, Error *error) {
    Stretch stretch = {edit->scene, ops};
    g_mutex_init(&stretch.lock);
    bool ok = true;
    for (JsonCursor cursor = json_cursor(ops->ops); ok && json_next(&cursor);) {
        list_push(&stretch.entries, (Entry){cursor.value});
        ok = stretch.entries.count < OPS_A_STRETCH || apply_stretch(edit, pool, &stretch, error);
    }
    ok = ok && apply_stretch(edit, pool, &stretch, error);
    if (!ok && !error->has_op) {
        error->has_op = true;
        error->op = edit->ids.count;
    }
    g_mutex_clear(&stretch.lock);
    list_free(&stretch.entries);
    return ok;
}
