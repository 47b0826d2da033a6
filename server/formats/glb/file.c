#include "formats/glb/file.h"

#include <inttypes.h>

static const char *const LIST_NAMES[GLB_LIST_COUNT] = {
    "meshes",  "materials",  "textures",  "samplers",    "images",
    "cameras", "animations", "accessors", "bufferViews", "lights"};

static const char *const EXTENSION_NAMES[GLB_EXTENSION_COUNT] = {
    "EXT_mesh_gpu_instancing", "KHR_lights_punctual",       "KHR_materials_emissive_strength",
    "KHR_materials_unlit",     "KHR_texture_transform",     "KHR_materials_clearcoat",
    "KHR_materials_sheen",     "KHR_materials_transmission"};

enum { MAGIC = 0x46546C67, VERSION = 2, JSON_CHUNK = 0x4E4F534A, BINARY_CHUNK = 0x004E4942 };
enum { FILE_HEAD = 12, CHUNK_HEAD = 8, ALIGNMENT = 4 };

_Static_assert(G_BYTE_ORDER == G_LITTLE_ENDIAN, "numbers are copied as they lie in memory");

GlbFile glb_file_new(uint64_t memory_bytes, const atomic_bool *cancelled) {
    GlbFile file = {.scene = {0, GLB_NONE, GLB_NONE, GLB_NONE},
                    .node_text = g_string_new(NULL),
                    .binary = g_string_new(NULL),
                    .memory_bytes = memory_bytes,
                    .cancelled = cancelled};
    for (int list = 0; list < GLB_LIST_COUNT; list++) {
        file.lists[list].text = g_string_new("[");
        file.lists[list].numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    }
    return file;
}

// Putting it together takes about twice its size.
static bool may_have_size(GlbFile *file, uint64_t size) {
    if (*file->cancelled) {
        file->failed = true;
        error_set(&file->error, ERROR_CANCELLED, "the export was cancelled");
    } else if (!file->failed && size > UINT32_MAX) {
        file->failed = true;
        error_set(&file->error, ERROR_LIMIT, "a GLB file holds at most 4 GiB; export it in parts");
    } else if (!file->failed && size > file->memory_bytes / 2) {
        file->failed = true;
        error_set(&file->error, ERROR_LIMIT,
                  "the file would take over %" PRIu64
                  " bytes (half the limit memory_bytes); export it in parts",
                  file->memory_bytes / 2);
    }
    return !file->failed;
}

static bool may_grow(GlbFile *file, size_t more) {
    uint64_t size = more + file->node_text->len + file->binary->len;
    for (int list = 0; list < GLB_LIST_COUNT; list++) {
        size += file->lists[list].text->len;
    }
    return may_have_size(file, size);
}

static size_t count_of(const GlbFile *file, GlbList list) {
    return g_hash_table_size(file->lists[list].numbers);
}

size_t glb_add(GlbFile *file, GlbList list, GString *object) {
    json_close_object(object);
    void *known = NULL;
    if (g_hash_table_lookup_extended(file->lists[list].numbers, object->str, NULL, &known)) {
        return GPOINTER_TO_SIZE(known);
    }
    size_t number = count_of(file, list);
    if (may_grow(file, object->len)) {
        g_hash_table_insert(file->lists[list].numbers, g_strdup(object->str),
                            GSIZE_TO_POINTER(number));
        json_put_text(file->lists[list].text, NULL, (JsonText){object->str, object->len});
    }
    return number;
}

static void put_unless_default(GString *out, const char *key, const double *values,
                               const double *defaults, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (values[i] != defaults[i]) {
            json_put_numbers(out, key, values, count);
            return;
        }
    }
}

size_t glb_add_node(GlbFile *file, size_t parent, const char *name, const Trs *transform) {
    size_t number = file->nodes.count;
    GString *text = file->node_text;
    list_push(&file->nodes, (GlbNode){text->len, GLB_NONE, GLB_NONE, GLB_NONE});
    GlbNode *above = parent == GLB_NONE ? &file->scene : &file->nodes.items[parent];
    *(above->last_child == GLB_NONE ? &above->first_child
                                    : &file->nodes.items[above->last_child].next) = number;
    above->last_child = number;

    const Trs none = TRS_IDENTITY;
    double rotation[4];
    for (int i = 0; i < 4; i++) {
        rotation[i] = CLAMP(transform->rotation[i], -1, 1);
    }
    g_string_append_c(text, '{');
    json_put_given_string(text, "name", name);
    put_unless_default(text, "translation", transform->translation.at, none.translation.at, 3);
    put_unless_default(text, "rotation", rotation, none.rotation, 4);
    put_unless_default(text, "scale", transform->scale.at, none.scale.at, 3);
    may_grow(file, 0);
    return number;
}

void glb_open_one_extension(GlbFile *file, GString *extensions, GlbExtension extension) {
    file->uses[extension] = true;
    json_open_object(extensions, EXTENSION_NAMES[extension]);
}

void glb_open_extension(GlbFile *file, GString *object, GlbExtension extension) {
    json_open_object(object, "extensions");
    glb_open_one_extension(file, object, extension);
}

void glb_close_extension(GString *object) {
    json_close_object(object);
    json_close_object(object);
}

static void pad(GString *chunk, char filler) {
    while (chunk->len % ALIGNMENT != 0) {
        g_string_append_c(chunk, filler);
    }
}

static size_t add_view(GlbFile *file, const void *bytes, size_t size, GlbUse use, size_t stride) {
    g_autoptr(GString) view = g_string_new("{");
    glb_put_index(view, "buffer", 0);
    glb_put_index(view, "byteOffset", file->binary->len);
    glb_put_index(view, "byteLength", size);
    if (stride > 0) {
        glb_put_index(view, "byteStride", stride);
    }
    if (use != GLB_PLAIN) {
        glb_put_index(view, "target", use);
    }
    if (may_grow(file, size)) {
        pad(g_string_append_len(file->binary, bytes, (gssize)size), '\0');
    }
    return glb_add(file, GLB_BUFFER_VIEWS, view);
}

size_t glb_add_bytes(GlbFile *file, GBytes *bytes) {
    return add_view(file, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), GLB_PLAIN, 0);
}

static void put_bounds(GString *accessor, const GlbArray *array) {
    const float *numbers = array->numbers;
    double least[4], most[4];
    for (size_t part = 0; part < array->width; part++) {
        least[part] = most[part] = numbers[part];
        for (size_t i = part; i < array->count * array->width; i += array->width) {
            least[part] = lesser(least[part], numbers[i]);
            most[part] = greater(most[part], numbers[i]);
        }
    }
    json_put_numbers(accessor, "min", least, array->width);
    json_put_numbers(accessor, "max", most, array->width);
}

size_t glb_add_array(GlbFile *file, const GlbArray *array) {
    static const char *const TYPES[] = {[1] = "SCALAR", "VEC2", "VEC3", "VEC4"};
    size_t element =
        array->stride ? array->stride : array->width * (array->type == GLB_U16 ? 2 : 4);
    g_autoptr(GString) accessor = g_string_new("{");
    glb_put_index(
        accessor, "bufferView",
        add_view(file, array->numbers, array->count * element, array->use, array->stride));
    glb_put_index(accessor, "componentType", array->type);
    glb_put_index(accessor, "count", array->count);
    json_put_string(accessor, "type", TYPES[array->width]);
    if (array->use == GLB_VERTICES && array->type != GLB_FLOAT) {
        json_put_bool(accessor, "normalized", true);
    }
    if (array->bounded) {
        put_bounds(accessor, array);
    }
    return glb_add(file, GLB_ACCESSORS, accessor);
}

// glTF allows no empty list, here or anywhere.
static void put_children(GString *json, const char *key, const GlbFile *file, const GlbNode *node) {
    if (node->first_child == GLB_NONE) {
        return;
    }
    json_open_array(json, key);
    for (size_t child = node->first_child; child != GLB_NONE;
         child = file->nodes.items[child].next) {
        glb_put_index(json, NULL, child);
    }
    json_close_array(json);
}

static void put_hierarchy(GString *json, const GlbFile *file) {
    glb_put_index(json, "scene", 0);
    json_open_array(json, "scenes");
    json_open_object(json, NULL);
    put_children(json, "nodes", file, &file->scene);
    json_close_object(json);
    json_close_array(json);
    if (file->nodes.count == 0) {
        return;
    }
    json_open_array(json, "nodes");
    LIST_EACH (node, &file->nodes) {
        size_t end = node == list_last(&file->nodes) ? file->node_text->len : node[1].start;
        json_put_text(json, NULL,
                      (JsonText){file->node_text->str + node->start, end - node->start});
        put_children(json, "children", file, node);
        json_close_object(json);
    }
    json_close_array(json);
}

static void put_list(GString *json, const GlbFile *file, GlbList list) {
    const GString *text = file->lists[list].text;
    if (count_of(file, list) > 0) {
        json_put_text(json, LIST_NAMES[list], (JsonText){text->str, text->len});
        json_close_array(json);
    }
}

static void put_extension_names(GString *json, const GlbFile *file) {
    const char *used[GLB_EXTENSION_COUNT + 1] = {0};
    for (int extension = 0, count = 0; extension < GLB_EXTENSION_COUNT; extension++) {
        if (file->uses[extension]) {
            used[count++] = EXTENSION_NAMES[extension];
        }
    }
    if (used[0]) {
        json_put_strings(json, "extensionsUsed", used);
    }
    // A reader that passed over it would show one copy, in the wrong place.
    if (file->uses[GLB_INSTANCING]) {
        json_put_strings(json, "extensionsRequired",
                         (const char *[]){EXTENSION_NAMES[GLB_INSTANCING], NULL});
    }
}

static GString *write_json(GlbFile *file) {
    GString *json = g_string_new("{\"asset\":{\"version\":\"2.0\",\"generator\":\"Diorama\"}");
    put_extension_names(json, file);
    put_hierarchy(json, file);
    for (GlbList list = 0; list < GLB_LIGHTS; list++) {
        put_list(json, file, list);
    }
    if (count_of(file, GLB_LIGHTS) > 0) {
        glb_open_extension(file, json, GLB_PUNCTUAL_LIGHTS);
        put_list(json, file, GLB_LIGHTS);
        glb_close_extension(json);
    }
    if (file->binary->len > 0) {
        g_string_append_printf(json, ",\"buffers\":[{\"byteLength\":%zu}]", file->binary->len);
    }
    json_close_object(json);
    pad(json, ' ');
    return json;
}

// The head goes in front of the binary chunk in place, so that its bytes are never held twice.
static GBytes *assemble(GlbFile *file) {
    g_autoptr(GString) head = write_json(file);
    size_t binary = file->binary->len;
    uint64_t size = FILE_HEAD + CHUNK_HEAD + head->len + (binary > 0 ? CHUNK_HEAD + binary : 0);
    if (!may_have_size(file, size)) {
        return NULL;
    }
    const uint32_t before[] = {MAGIC, VERSION, (uint32_t)size, (uint32_t)head->len, JSON_CHUNK};
    const uint32_t after[] = {(uint32_t)binary, BINARY_CHUNK};
    g_string_prepend_len(head, (const char *)before, sizeof before);
    g_string_append_len(head, (const char *)after, binary > 0 ? sizeof after : 0);
    g_string_prepend_len(file->binary, head->str, (gssize)head->len);
    return g_string_free_to_bytes(g_steal_pointer(&file->binary));
}

GBytes *glb_file_finish(GlbFile *file, Error *error) {
    GBytes *bytes = file->failed ? NULL : assemble(file);
    if (!bytes) {
        *error = file->error;
    }
    for (int list = 0; list < GLB_LIST_COUNT; list++) {
        string_free(file->lists[list].text);
        g_hash_table_unref(file->lists[list].numbers);
    }
    list_free(&file->nodes);
    string_free(file->node_text);
    g_clear_pointer(&file->binary, string_free);
    return bytes;
}
