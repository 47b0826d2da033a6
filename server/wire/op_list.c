#include "wire/op_list.h"

#include "wire/ops.h"

enum { OPS_A_TURN = 128, OPS_A_STRETCH = 32 * OPS_A_TURN };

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

// The ops before a `set` or a `splice` may have made its node, or replaced it.
static bool is_ready(const Entry *entry) {
    return entry->read && !(entry->op.found && entry->op.found->destroyed);
}

// Nodes lie anywhere in memory, and another thread may have found them. Unless this is inlined, GCC
// drops the call as having no effect.
G_ALWAYS_INLINE static inline void fetch_ahead(const Entry *entry, const Entry *end) {
    enum { STEP = 4 };
    if (end - entry > 2 * STEP) {
        __builtin_prefetch(entry[2 * STEP].op.found);
        __builtin_prefetch(entry[2 * STEP].op.fields);
        const Node *near = entry[STEP].op.found;
        if (near) {
            __builtin_prefetch(near->id - 4 * sizeof(void *));
            __builtin_prefetch(near->fields);
            __builtin_prefetch(&near->mark);
        }
    }
}

static bool apply_stretch(Edit *edit, Pool *pool, Stretch *stretch, Error *error) {
    size_t turns = (stretch->entries.count + OPS_A_TURN - 1) / OPS_A_TURN;
    if (turns > 1) {
        pool_for_each(pool, LANE_QUERY, turns, read_ahead, stretch);
    }
    g_auto(RecentArrays) recent = {0};
    const WireOps *from = stretch->from;
    edit_expect(edit, stretch->entries.count);
    bool ok = true;
    LIST_EACH (entry, &stretch->entries) {
        fetch_ahead(entry, stretch->entries.items + stretch->entries.count);
        ok = ok && (is_ready(entry) || read_entry(stretch, &recent, entry, error)) &&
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
    JsonCursor cursor = json_cursor(ops->ops);
    for (size_t i = 0; ok && (ops->split ? i < ops->split->count : json_next(&cursor)); i++) {
        list_push(&stretch.entries, (Entry){ops->split ? ops->split->items[i] : cursor.value});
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
