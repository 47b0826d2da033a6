// Stanford PLY: meshes and point clouds.
//
// assimp hangs on a file that is cut short, trusts its indices, and loses its place after an
// element that it does not know. So every value is checked here, and it gets only those it uses.

#include <math.h>
#include <string.h>

#include "base/json_writer.h"
#include "formats/reader/assimp_bridge.h"
#include "formats/reader/ply_header.h"
#include "formats/reader/readers.h"

typedef struct {
    Model *model;
    PlyFormat format;
    TextLines *input; // a binary body is read from its `next`
    size_t vertex_count;
    GString *head, *body; // what assimp will read: little-endian, with 32 bits for every value
} Ply;

// The name under which assimp gets the property; NULL if it is left out.
static const char *kept_name(const PlyElement *element, const PlyProperty *property) {
    static const char *const VERTEX_NAMES[][4] = {
        {"x"},
        {"y"},
        {"z"},
        {"nx", "normal_x"},
        {"ny", "normal_y"},
        {"nz", "normal_z"},
        {"red", "r", "diffuse_red"},
        {"green", "g", "diffuse_green"},
        {"blue", "b", "diffuse_blue"},
        {"u", "s", "texture_u"},
        {"v", "t", "texture_v"},
    };
    static const char *const CORNER_NAMES[] = {"vertex_indices", "vertex_index", NULL};
    if (property->length_type) {
        bool is_face = strcmp(element->name, "face") == 0;
        return is_face && g_strv_contains(CORNER_NAMES, property->name) ? CORNER_NAMES[0] : NULL;
    }
    for (size_t i = 0; strcmp(element->name, "vertex") == 0 && i < G_N_ELEMENTS(VERTEX_NAMES);
         i++) {
        if (g_strv_contains(VERTEX_NAMES[i], property->name)) {
            return VERTEX_NAMES[i][0];
        }
    }
    return NULL;
}

static bool read_binary_value(Ply *ply, const PlyType *type, double *value) {
    const uint8_t *bytes = (const uint8_t *)ply->input->next;
    if ((size_t)(ply->input->end - ply->input->next) < type->size) {
        return false;
    }
    ply->input->next += type->size;
    union {
        uint64_t bits;
        double wide;
        float narrow;
    } word = {0};
    for (size_t i = 0; i < type->size; i++) {
        word.bits = word.bits << 8 | bytes[ply->format == PLY_BIG_ENDIAN ? i : type->size - 1 - i];
    }
    if (type->is_real) {
        *value = type->size == sizeof(double) ? word.wide : word.narrow;
    } else {
        double range = (double)(UINT64_C(1) << 8 * type->size);
        *value = (double)word.bits - (type->is_signed && word.bits >= range / 2 ? range : 0);
    }
    return true;
}

static bool read_value(Ply *ply, const PlyType *type, double *value, Error *error) {
    TextLines *input = ply->input;
    if (ply->format != PLY_ASCII) {
        return read_binary_value(ply, type, value) ||
               fail(error, ERROR_INVALID, "the file is cut short");
    }
    if (text_number(input, value)) {
        return true;
    }
    if (input->next == input->end) {
        return fail(error, ERROR_INVALID, "the file is cut short");
    }
    return fail(error, ERROR_INVALID, "line %zu needs a number, and has '%s'", input->number,
                text_word(input));
}

static bool copy_list(Ply *ply, const PlyProperty *property, bool is_kept, Error *error) {
    double length = 0;
    if (!read_value(ply, property->length_type, &length, error)) {
        return false;
    }
    if (!(length >= is_kept && length <= UINT32_MAX)) {
        return fail(error, ERROR_INVALID, "%s cannot have %g entries", property->name, length);
    }
    uint32_t count = (uint32_t)length;
    g_string_append_len(ply->body, (const char *)&count, is_kept ? sizeof count : 0);
    for (uint32_t i = 0; i < count; i++) {
        double value = 0;
        if (!read_value(ply, property->type, &value, error)) {
            return false;
        }
        if (!is_kept) {
            continue;
        }
        if (!(value >= 0 && value < (double)ply->vertex_count)) {
            return fail(error, ERROR_INVALID, "the index %.0f is out of range for %zu vertices",
                        value, ply->vertex_count);
        }
        uint32_t index = (uint32_t)value;
        g_string_append_len(ply->body, (const char *)&index, sizeof index);
    }
    return true;
}

// What to multiply a scalar by; 0 if the property is left out.
static double factor_of(const char *name, const PlyType *type) {
    static const char *const COLORS[] = {"red", "green", "blue", NULL};
    if (!name || type->is_real || !g_strv_contains(COLORS, name)) {
        return name ? 1 : 0;
    }
    return 1.0 / (type->size == sizeof(uint16_t) ? UINT16_MAX : UINT8_MAX);
}

static bool copy_record(Ply *ply, const PlyElement *element, const double *factors, Error *error) {
    if (ply->format == PLY_ASCII && !*ply->input->rest) {
        text_next_line(ply->input);
    }
    for (size_t i = 0; i < element->properties.count; i++) {
        const PlyProperty *property = &element->properties.items[i];
        double value = 0;
        if (property->length_type ? !copy_list(ply, property, factors[i] != 0, error)
                                  : !read_value(ply, property->type, &value, error)) {
            return false;
        }
        if (!property->length_type && factors[i] != 0) {
            float narrow = (float)(value * factors[i]);
            g_string_append_len(ply->body, (const char *)&narrow, sizeof narrow);
        }
    }
    if (ply->format == PLY_ASCII && *ply->input->rest) {
        return fail(error, ERROR_INVALID, "line %zu has more values than the header declares",
                    ply->input->number);
    }
    return true;
}

// Writes the element's part of the header, and returns the factor of each property.
static double *declare_element(Ply *ply, const PlyElement *element) {
    double *factors = g_new0(double, element->properties.count);
    g_autoptr(GString) kept = g_string_new(NULL);
    g_autoptr(GString) dropped = g_string_new(NULL);
    for (size_t i = 0; i < element->properties.count; i++) {
        const PlyProperty *property = &element->properties.items[i];
        const char *name = kept_name(element, property);
        factors[i] = factor_of(name, property->type);
        if (name) {
            g_string_append_printf(kept, "property %s %s\n",
                                   property->length_type ? "list uint uint" : "float", name);
        } else {
            g_string_append_printf(dropped, "%s%s", dropped->len ? ", " : "", property->name);
        }
    }
    if (kept->len > 0) {
        g_string_append_printf(ply->head, "element %s %zu\n%s", element->name, element->count,
                               kept->str);
    }
    if (dropped->len > 0) {
        model_warn(ply->model, "these %s properties are left out: %s", element->name, dropped->str);
    }
    return factors;
}

static bool copy_element(Ply *ply, const PlyElement *element, Error *error) {
    if (element->count == 0 || element->properties.count == 0) {
        return true;
    }
    if (strcmp(element->name, "vertex") == 0) {
        ply->vertex_count = element->count;
    }
    g_autofree double *factors = declare_element(ply, element);
    for (size_t i = 0; i < element->count; i++) {
        if (!copy_record(ply, element, factors, error)) {
            error_prefix(error, "%s %zu of %zu", element->name, i + 1, element->count);
            return false;
        }
    }
    return true;
}

static AssimpScene *read_scene(TextLines *input, const PlyHeader *header, Model *model,
                               Error *error) {
    // Some releases of assimp skip first bytes that look like a line's end, so a filler leads.
    g_autoptr(GString) head = g_string_new("ply\nformat binary_little_endian 1.0\n"
                                           "element edge 1\nproperty uchar filler\n");
    g_autoptr(GString) body = g_string_new("-");
    Ply ply = {model, header->format, input, .head = head, .body = body};
    for (size_t i = 0; i < header->elements.count; i++) {
        if (!copy_element(&ply, &header->elements.items[i], error)) {
            return NULL;
        }
    }
    if (!strstr(head->str, " x\n") || !strstr(head->str, " y\n")) {
        error_set(error, ERROR_INVALID, "the file holds no vertices with x, y and z");
        return NULL;
    }
    g_string_prepend(body, g_string_append(head, "end_header\n")->str);
    return assimp_read(body, "ply", error);
}

static void add_shape(const Source *source, const PlyHeader *header, Shape *shape, Model *model) {
    g_autoptr(GString) fields = g_string_new(NULL);
    if (header->texture && shape->kind == SHAPE_MESH && shape->attributes[ATTRIBUTE_UVS]) {
        const char *asset = source_add_image(source, source->main, header->texture, model);
        if (asset) {
            json_put_string(fields, "texture", asset);
        }
    } else if (header->texture) {
        model_warn(model, "the texture '%s' is left out: it needs faces, and a UV for each vertex",
                   header->texture);
    }
    g_autofree char *name = g_path_get_basename(source->main->path);
    shape_add(shape, model, MODEL_TOP, name, fields);
}

bool ply_read(const Source *source, Model *model, Error *error) {
    g_autoptr(GBytes) text = text_decode(source->main->bytes);
    g_auto(TextLines) input = text_lines(text);
    g_auto(PlyHeader) header = {0};
    if (!ply_header_read(&input, &header, error)) {
        return false;
    }
    g_autoptr(AssimpScene) scene = read_scene(&input, &header, model, error);
    if (!scene) {
        return false;
    }
    assimp_check_precision(scene, model);
    for (ShapeKind kind = SHAPE_MESH; scene->mNumMeshes > 0 && kind >= SHAPE_POINTS; kind--) {
        g_auto(Shape) shape = {0};
        if (assimp_get_shape(scene->mMeshes[0], kind, &shape)) {
            add_shape(source, &header, &shape, model);
        }
    }
    return true;
}
