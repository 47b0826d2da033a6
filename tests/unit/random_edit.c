#include "random_edit.h"

#include <string.h>

enum { ID_COUNT = 60, CROWDED_NODES = 50 };

typedef struct {
    GRand *random;
    GPtrArray *nodes; // sorted, so that a seed always gives the same edits
    GString *out;
} Writer;

#define ONE_OF(writer, ...)                                                                        \
    ((const char *[]){__VA_ARGS__})[below(writer, G_N_ELEMENTS(((const char *[]){__VA_ARGS__})))]

static int below(Writer *writer, size_t count) {
    return g_rand_int_range(writer->random, 0, (int)count);
}

static const Node *any_node(Writer *writer) {
    return writer->nodes->pdata[below(writer, writer->nodes->len)];
}

static const char *any_parent(Writer *writer) {
    return below(writer, 4) == 0 ? "root" : any_node(writer)->id;
}

static const char *any_material(Writer *writer) {
    const Node *node = any_node(writer);
    for (int tries = 0; tries < 8 && node_type(node) != &TYPE_MATERIAL; tries++) {
        node = any_node(writer);
    }
    return node->id;
}

static void sometimes_write(Writer *writer, int one_in, const char *name, const char *value) {
    if (below(writer, one_in) == 0) {
        g_string_append_printf(writer->out, ",'%s':%s", name, below(writer, 5) ? value : "null");
    }
}

static void write_fields(Writer *w, const NodeType *type) {
    g_string_append(w->out, ",'fields':{'name':'n'");
    sometimes_write(w, 8, "visible", ONE_OF(w, "true", "true", "false"));
    sometimes_write(w, 8, "pickable", ONE_OF(w, "true", "false"));
    sometimes_write(w, 4, "restore", ONE_OF(w, "'all'", "'transform'", "'none'"));
    sometimes_write(w, 2, "translation", ONE_OF(w, "[1,0,0]", "[0,-2,0.5]", "[-30,7,11]"));
    sometimes_write(w, 4, "rotation", ONE_OF(w, "[0,0.6,0,0.8]", "[0.5,0.5,-0.5,0.5]"));
    sometimes_write(w, 5, "scale", ONE_OF(w, "0.5", "[1,2,1]", "[-1,1,1]"));
    sometimes_write(w, 6, "label", ONE_OF(w, "1", "2", "3"));
    if (type == &TYPE_LIGHT) {
        sometimes_write(w, 1, "global", ONE_OF(w, "true", "false", "false"));
        sometimes_write(w, 4, "on", ONE_OF(w, "true", "false"));
    } else {
        g_autofree char *material = g_strdup_printf("'%s'", any_material(w));
        sometimes_write(w, 5, "material", material);
        sometimes_write(w, 3, "opacity", ONE_OF(w, "0.25", "0.5", "1"));
        sometimes_write(w, 3, "roughness", ONE_OF(w, "0.125", "0.75", "1"));
        sometimes_write(w, 8, "override", ONE_OF(w, "true", "false"));
    }
    g_string_append_c(w->out, '}');
}

static void write_place(Writer *writer) {
    g_string_append_printf(writer->out, ",'parent':'%s'", any_parent(writer));
    sometimes_write(writer, 2, "index", ONE_OF(writer, "0", "0", "0", "1"));
}

static void write_add(Writer *writer) {
    const NodeType *type = node_type_named(
        ONE_OF(writer, "box", "box", "box", "group", "group", "transform", "material", "light"));
    g_string_append_printf(writer->out, "'op':'add','id':'n%d','type':'%s'",
                           below(writer, ID_COUNT), type->name);
    if (below(writer, 10) == 0) {
        g_string_append(writer->out, ",'parent':null");
    } else {
        write_place(writer);
    }
    sometimes_write(writer, 3, "replace", "true");
    write_fields(writer, type);
}

static void write_op(Writer *writer) {
    const char *kind = writer->nodes->len > CROWDED_NODES
                           ? ONE_OF(writer, "remove", "set", "unlink", "move")
                           : ONE_OF(writer, "add", "add", "add", "add", "add", "set", "set", "set",
                                    "link", "link", "unlink", "move", "move", "copy", "remove");
    if (strcmp(kind, "add") == 0) {
        write_add(writer);
        return;
    }
    const Node *node = any_node(writer);
    const Link *link =
        node->links.count ? node->links.items[below(writer, node->links.count)] : NULL;
    const char *parent = link && link->parent ? link->parent->id : "root";
    g_string_append_printf(writer->out, "'op':'%s','id':'%s'", kind, node->id);
    if (strcmp(kind, "set") == 0) {
        write_fields(writer, node_type(node));
    } else if (strcmp(kind, "unlink") == 0) {
        g_string_append_printf(writer->out, ",'parent':'%s'", parent);
    } else if (strcmp(kind, "remove") != 0) {
        write_place(writer);
    }
    if (strcmp(kind, "move") == 0 && link) {
        g_string_append_printf(writer->out, ",'from':'%s'", parent);
    }
}

static int compare_ids(const void *a, const void *b) {
    return strcmp((*(const Node *const *)a)->id, (*(const Node *const *)b)->id);
}

char *random_edit(GRand *random, const Scene *scene) {
    g_autoptr(GPtrArray) nodes = g_ptr_array_new();
    g_autoptr(GList) unsorted = g_hash_table_get_values(scene->nodes);
    for (GList *entry = unsorted; entry; entry = entry->next) {
        g_ptr_array_add(nodes, entry->data);
    }
    g_ptr_array_sort(nodes, compare_ids);

    Writer writer = {random, nodes, g_string_new("[{")};
    if (below(&writer, 300) == 0) {
        g_string_append(writer.out, "'op':'clear'},{");
    }
    for (int left = below(&writer, 2) ? 1 : 2 + below(&writer, 3); left > 0; left--) {
        write_op(&writer);
        g_string_append(writer.out, left > 1 ? "},{" : "}]");
    }
    return g_string_free(writer.out, false);
}
