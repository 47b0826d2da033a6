#include "random_edit.h"

#include "random_fields.h"
#include "wire/ops.h"

enum { ID_COUNT = 90, CROWDED_NODES = 36 };

typedef struct {
    GRand *random;
    const Scene *scene;
    Usage *usage;
    GString *out;
} Writer;

#define ONE_OF(writer, Type, ...)                                                                  \
    ((Type[]){__VA_ARGS__})[random_below((writer)->random, G_N_ELEMENTS(((Type[]){__VA_ARGS__})))]

static bool one_in(const Writer *writer, size_t count) {
    return random_one_in(writer->random, count);
}

static void write_one(Writer *writer, const char *choices) {
    random_write(writer->random, writer->scene, choices, writer->out);
}

// The types that do something to their children, and need several to show it.
static const NodeType *any_holder(Writer *writer) {
    return ONE_OF(writer, const NodeType *, &TYPE_GROUP, &TYPE_GROUP, &TYPE_SWITCH, &TYPE_LOD,
                  &TYPE_INSTANCES, &TYPE_INLINE, &TYPE_ANCHOR);
}

// Any in NODE_TYPES but the root's, which is first.
static const NodeType *any_type(Writer *writer) {
    return one_in(writer, 4)   ? any_holder(writer)
           : one_in(writer, 4) ? ONE_OF(writer, const NodeType *, &TYPE_MATERIAL, &TYPE_LIGHT,
                                        &TYPE_MESH, &TYPE_TEXT, &TYPE_ANIMATION, &TYPE_INLINE)
                               : NODE_TYPES[1 + random_below(writer->random, NODE_TYPE_COUNT - 1)];
}

static void write_place(Writer *writer) {
    const Node *parent = one_in(writer, 4)
                             ? writer->scene->root
                             : random_node(writer->random, writer->scene, any_holder(writer));
    g_string_append_printf(writer->out, ",'parent':'%s'", parent->id);
    if (one_in(writer, 2)) {
        size_t index = random_below(writer->random, node_child_count(parent) + 1);
        g_string_append_printf(writer->out, ",'index':%zu", index + one_in(writer, 20));
    }
}

static void write_fields(Writer *writer, const NodeType *type, bool is_new) {
    writer->usage->types[node_type_number(type)]++;
    g_string_append(writer->out, ",'fields':");
    random_fields(writer->random, writer->scene, type, is_new, writer->out);
}

// Returns whether it is taken.
static bool write_any_id(Writer *writer, const char *key) {
    g_autofree char *id = g_strdup_printf("n%zu", random_below(writer->random, ID_COUNT));
    g_string_append_printf(writer->out, ",'%s':'%s'", key, id);
    return scene_find(writer->scene, id) != NULL;
}

static void write_add(Writer *writer) {
    const NodeType *type = any_type(writer);
    g_string_append_printf(writer->out, ",'type':'%s'", type->name);
    bool taken = !one_in(writer, 10) && write_any_id(writer, "id");
    if (one_in(writer, 2)) {
        write_one(writer, ",'replace':true");
        writer->usage->options[OPTION_REPLACE] += taken;
    }
    if (one_in(writer, 16)) {
        write_one(writer, ",'parent':null");
    } else {
        write_place(writer);
    }
    write_fields(writer, type, true);
}

static void write_splice(Writer *writer, const NodeType *type) {
    write_one(writer, type == &TYPE_LOD ? ",'field':'ranges','start':0,'values':[2]|"
                                          ",'field':'ranges','start':0,'remove':0,'values':[1]"
                      : type == &TYPE_MESH && one_in(writer, 2)
                          ? ",'field':'face_materials','start':1,'values':['<material>']|"
                            ",'field':'face_materials','start':0,'values':[null]|"
                            ",'field':'indices','start':0,'values':[5]"
                          : ",'field':'positions','start':1,'values':[-3.5]|"
                            ",'field':'positions','start':3,'remove':0,'values':[4,4,-2]|"
                            ",'field':'positions','start':0,'remove':3,'values':[]|"
                            ",'field':'colors','start':0,'values':[0.5]");
}

static void write_source(Writer *writer, const Node *node, const char *key) {
    const Link *link = node_first_place(node);
    for (size_t i = link ? random_below(writer->random, node->links.count) : 0; i > 0; i--) {
        link = link_next_place(link);
    }
    if (link && link->parent) {
        g_string_append_printf(writer->out, ",'%s':'%s'", key, link->parent->id);
    }
    if (link && one_in(writer, 2)) {
        g_string_append_printf(writer->out, ",'place':%u", link->place);
    }
}

static void write_move(Writer *writer, const Node *node, bool keep_world) {
    write_place(writer);
    write_source(writer, node, "from");
    if (keep_world) {
        write_one(writer, ",'keep_world':true");
        writer->usage->options[OPTION_KEEP_WORLD]++;
    }
}

static void write_on_node(Writer *writer, OpKind kind) {
    const NodeType *type = kind == OP_SPLICE
                               ? ONE_OF(writer, const NodeType *, &TYPE_MESH, &TYPE_MESH, &TYPE_LOD,
                                        &TYPE_INSTANCES, &TYPE_POINTS, &TYPE_LINES)
                           : kind == OP_SET && one_in(writer, 2) ? any_type(writer)
                                                                 : NULL;
    const Node *node = random_node(writer->random, writer->scene, type);
    g_string_append_printf(writer->out, ",'id':'%s'", node->id);
    if (kind == OP_SET) {
        write_fields(writer, node_type(node), false);
    } else if (kind == OP_SPLICE) {
        write_splice(writer, node_type(node));
    } else if (kind == OP_UNLINK) {
        write_source(writer, node, "parent");
    } else if (kind == OP_MOVE) {
        write_move(writer, node, one_in(writer, 2));
    } else if (kind == OP_LINK || (kind == OP_COPY && one_in(writer, 2))) {
        write_place(writer);
    }
    if (kind == OP_COPY && one_in(writer, 2)) {
        write_any_id(writer, "as");
    }
}

static void write_op(Writer *writer) {
    size_t nodes = g_hash_table_size(writer->scene->nodes);
    OpKind kind = one_in(writer, 150)         ? OP_CLEAR
                  : nodes < CROWDED_NODES / 3 ? OP_ADD
                  : nodes > CROWDED_NODES
                      ? ONE_OF(writer, OpKind, OP_REMOVE, OP_REMOVE, OP_SET, OP_SET, OP_MOVE)
                      : ONE_OF(writer, OpKind, OP_ADD, OP_ADD, OP_ADD, OP_ADD, OP_ADD, OP_ADD,
                               OP_SET, OP_SET, OP_SET, OP_SET, OP_SPLICE, OP_SPLICE, OP_LINK,
                               OP_LINK, OP_UNLINK, OP_MOVE, OP_MOVE, OP_COPY, OP_REMOVE);
    writer->usage->kinds[kind]++;
    g_string_append_printf(writer->out, "'op':'%s'", OP_FORMS[kind].name);
    if (kind == OP_ADD) {
        write_add(writer);
    } else if (kind == OP_REMOVE && one_in(writer, 2)) {
        writer->usage->options[OPTION_MISSING_OK] += !write_any_id(writer, "id");
        write_one(writer, ",'missing_ok':true");
    } else if (kind != OP_CLEAR) {
        write_on_node(writer, kind);
    }
}

char *random_edit(GRand *random, const Scene *scene, Usage *usage) {
    Writer writer = {random, scene, usage, g_string_new("[{")};
    for (size_t left = one_in(&writer, 2) ? 1 : 2 + random_below(random, 3); left > 0; left--) {
        write_op(&writer);
        g_string_append(writer.out, left > 1 ? "},{" : "}]");
    }
    return g_string_free(writer.out, false);
}

char *random_move_in_place(GRand *random, const Scene *scene, const Node *node) {
    Usage unused = {0};
    Writer writer = {random, scene, &unused, g_string_new(NULL)};
    g_string_printf(writer.out, "[{'op':'move','id':'%s'", node->id);
    write_move(&writer, node, true);
    return g_string_free(g_string_append(writer.out, "}]"), false);
}
