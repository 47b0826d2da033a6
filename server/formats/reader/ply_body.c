#include "formats/reader/ply_body.h"

#include <string.h>

#include "geometry/math3d.h"

// What a property means. Those before CORNERS can be a vertex's columns.
typedef enum {
    X,
    Y,
    Z,
    NX,
    NY,
    NZ,
    RED,
    GREEN,
    BLUE,
    U,
    V,
    ALPHA,
    INTENSITY,
    CORNERS,
    CORNER_UVS,
    FROM,
    TO,
    UNUSED
} Role;

static const char *const ROLE_NAMES[UNUSED][5] = {
    [X] = {"x"},
    [Y] = {"y"},
    [Z] = {"z"},
    [NX] = {"nx", "normal_x"},
    [NY] = {"ny", "normal_y"},
    [NZ] = {"nz", "normal_z"},
    [RED] = {"red", "r", "diffuse_red", "f_dc_0"},
    [GREEN] = {"green", "g", "diffuse_green", "f_dc_1"},
    [BLUE] = {"blue", "b", "diffuse_blue", "f_dc_2"},
    [U] = {"u", "s", "texture_u"},
    [V] = {"v", "t", "texture_v"},
    [ALPHA] = {"alpha", "a", "diffuse_alpha"},
    [INTENSITY] = {"intensity", "scalar_intensity"},
    [CORNERS] = {"vertex_indices", "vertex_index"},
    [CORNER_UVS] = {"texcoord"},
    [FROM] = {"vertex1"},
    [TO] = {"vertex2"},
};

typedef LIST(double) Numbers;

typedef struct {
    PlyFormat format;
    TextLines *input; // a binary body is read from its `next`
    const PlyElement *vertex, *face, *edge;
    bool has_column[CORNERS];
    // MeshLab writes white for vertices that have no colour, beside the colours of the faces.
    bool has_painted_vertex;
    bool has_face_colors, has_corner_uvs, shows_intensity;
    double least_alpha, most_alpha;
    PlyBody *body;
    // The record at hand.
    double scalars[UNUSED + 1];
    Numbers corners, corner_uvs, unused;
} Ply;

static Role role_of(const Ply *ply, const PlyElement *element, const PlyProperty *property) {
    Role role = 0;
    while (role < UNUSED && !g_strv_contains(ROLE_NAMES[role], property->name)) {
        role++;
    }
    bool fits = false;
    if (property->length_type) {
        fits = element == ply->face && (role == CORNERS || role == CORNER_UVS);
    } else if (element == ply->vertex) {
        fits = role < CORNERS && (role != INTENSITY || ply->shows_intensity);
    } else if (element == ply->face) {
        fits = !ply->has_painted_vertex && role >= RED && role <= BLUE;
    } else if (element == ply->edge) {
        fits = role == FROM || role == TO;
    }
    return fits ? role : UNUSED;
}

static bool has_role(const Ply *ply, const PlyElement *element, Role role) {
    for (size_t i = 0; element && i < element->properties.count; i++) {
        if (role_of(ply, element, &element->properties.items[i]) == role) {
            return true;
        }
    }
    return false;
}

static const PlyElement *find_element(const PlyHeader *header, const char *name) {
    for (size_t i = 0; i < header->elements.count; i++) {
        const PlyElement *element = &header->elements.items[i];
        if (element->count > 0 && strcmp(element->name, name) == 0) {
            return element;
        }
    }
    return NULL;
}

static bool choose_columns(Ply *ply, const PlyHeader *header, Error *error) {
    ply->vertex = find_element(header, "vertex");
    ply->face = find_element(header, "face");
    ply->edge = find_element(header, "edge");
    if (!has_role(ply, ply->vertex, X) || !has_role(ply, ply->vertex, Y)) {
        return fail(error, ERROR_INVALID, "the file holds no vertices with x, y and z");
    }
    if (ply->face && !has_role(ply, ply->face, CORNERS)) {
        return fail(error, ERROR_INVALID, "the faces have no list called vertex_indices");
    }
    if (!has_role(ply, ply->edge, FROM) || !has_role(ply, ply->edge, TO)) {
        ply->edge = NULL;
    }
    ply->has_corner_uvs = has_role(ply, ply->face, CORNER_UVS);
    ply->shows_intensity = !ply->face && !has_role(ply, ply->vertex, RED);
    for (Role role = 0; role < CORNERS; role++) {
        ply->has_column[role] = has_role(ply, ply->vertex, role);
    }
    return true;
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
    if (!*input->rest) {
        return fail(error, ERROR_INVALID, "line %zu has fewer values than the header declares",
                    input->number);
    }
    return fail(error, ERROR_INVALID, "line %zu needs a number, and has '%s'", input->number,
                text_word(input));
}

static bool read_list(Ply *ply, const PlyProperty *property, Numbers *list, Error *error) {
    double length = 0;
    if (!read_value(ply, property->length_type, &length, error)) {
        return false;
    }
    if (!(length >= 0 && length <= UINT32_MAX)) {
        return fail(error, ERROR_INVALID, "%s cannot have %g entries", property->name, length);
    }
    list->count = 0;
    for (size_t i = 0; i < (size_t)length; i++) {
        double value = 0;
        if (!read_value(ply, property->type, &value, error)) {
            return false;
        }
        list_push(list, value);
    }
    return true;
}

static double to_fraction(const PlyProperty *property, double value) {
    // A Gaussian splat's colour is the first of its spherical harmonics, about mid-grey.
    if (g_str_has_prefix(property->name, "f_dc_")) {
        return CLAMP(0.5 + value / (2 * sqrt(M_PI)), 0, 1);
    }
    const PlyType *type = property->type;
    return type->is_real ? value
                         : value / (type->size == sizeof(uint16_t) ? UINT16_MAX : UINT8_MAX);
}

static bool read_property(Ply *ply, const PlyProperty *property, Role role, Error *error) {
    if (property->length_type) {
        // A file that has had its faces deleted by hand may still declare their list.
        if (role == UNUSED && ply->format == PLY_ASCII && ply->input->line->len > 0 &&
            !*ply->input->rest) {
            return true;
        }
        Numbers *list = role == CORNERS      ? &ply->corners
                        : role == CORNER_UVS ? &ply->corner_uvs
                                             : &ply->unused;
        return read_list(ply, property, list, error);
    }
    if (!read_value(ply, property->type, &ply->scalars[role], error)) {
        return false;
    }
    if ((role >= RED && role <= BLUE) || role == ALPHA) {
        ply->scalars[role] = to_fraction(property, ply->scalars[role]);
    }
    return true;
}

static void keep_numbers(PlyFloats *list, const double *numbers, size_t count) {
    for (size_t i = 0; i < count; i++) {
        list_push(list, (float)numbers[i]);
    }
}

static void keep_vertex(Ply *ply) {
    PlyBody *body = ply->body;
    const double *scalars = ply->scalars;
    for (Role role = X; role <= Z; role++) {
        list_push(&body->positions, scalars[role]);
    }
    keep_numbers(&body->attributes[ATTRIBUTE_NORMALS], scalars + NX, ply->has_column[NX] ? 3 : 0);
    keep_numbers(&body->attributes[ATTRIBUTE_COLORS], scalars + RED, ply->has_column[RED] ? 3 : 0);
    keep_numbers(&body->attributes[ATTRIBUTE_UVS], (double[]){scalars[U], 1 - scalars[V]},
                 ply->has_column[U] ? 2 : 0);
    keep_numbers(&body->attributes[ATTRIBUTE_OPACITIES], scalars + ALPHA, ply->has_column[ALPHA]);
    keep_numbers(&body->intensities, scalars + INTENSITY, ply->has_column[INTENSITY]);
    ply->has_painted_vertex |= !(scalars[RED] == 1 && scalars[GREEN] == 1 && scalars[BLUE] == 1);
    ply->least_alpha = lesser(ply->least_alpha, scalars[ALPHA]);
    ply->most_alpha = greater(ply->most_alpha, scalars[ALPHA]);
}

// Keeps what the face at hand says of one of its corners.
static void keep_corner(Ply *ply, size_t corner) {
    PlyFloats *attributes = ply->body->corner_attributes;
    if (ply->has_face_colors) {
        keep_numbers(&attributes[ATTRIBUTE_COLORS], ply->scalars + RED, 3);
    }
    if (ply->has_corner_uvs) {
        const double *uv = 2 * corner + 1 < ply->corner_uvs.count
                               ? ply->corner_uvs.items + 2 * corner
                               : (double[2]){0};
        keep_numbers(&attributes[ATTRIBUTE_UVS], (double[]){uv[0], 1 - uv[1]}, 2);
    }
}

static bool keep_face(Ply *ply, const double *corners, size_t count, Error *error) {
    size_t kind = MIN(count, SHAPE_MESH);
    for (size_t i = 0; i < count; i++) {
        if (!(corners[i] >= 0 && corners[i] < (double)ply->vertex->count)) {
            return fail(error, ERROR_INVALID, "the index %.0f is out of range for %zu vertices",
                        corners[i], ply->vertex->count);
        }
        list_push(&ply->body->corners[kind], (uint32_t)corners[i]);
        if (kind == SHAPE_MESH) {
            keep_corner(ply, i);
        }
    }
    if (kind == SHAPE_MESH) {
        list_push(&ply->body->face_sizes, (uint32_t)count);
    }
    return true;
}

static bool read_record(Ply *ply, const PlyElement *element, const Role *roles, Error *error) {
    if (ply->format == PLY_ASCII) {
        text_next_line(ply->input);
    }
    for (size_t i = 0; i < element->properties.count; i++) {
        if (!read_property(ply, &element->properties.items[i], roles[i], error)) {
            return false;
        }
    }
    if (ply->format == PLY_ASCII && *ply->input->rest) {
        return fail(error, ERROR_INVALID, "line %zu has more values than the header declares",
                    ply->input->number);
    }
    if (element == ply->vertex) {
        keep_vertex(ply);
    } else if (element == ply->face) {
        return keep_face(ply, ply->corners.items, ply->corners.count, error);
    } else if (element == ply->edge) {
        return keep_face(ply, &ply->scalars[FROM], 2, error);
    }
    return true;
}

static bool read_element(Ply *ply, const PlyElement *element, Model *model, Error *error) {
    if (element->count == 0 || element->properties.count == 0) {
        return true;
    }
    Role *roles = g_new0(Role, element->properties.count);
    g_autoptr(GString) unused = g_string_new(NULL);
    for (size_t i = 0; i < element->properties.count; i++) {
        const PlyProperty *property = &element->properties.items[i];
        roles[i] = role_of(ply, element, property);
        if (roles[i] == UNUSED) {
            g_string_append_printf(unused, "%s%s", unused->len ? ", " : "", property->name);
        }
    }
    if (unused->len > 0) {
        model_warn(model, "these %s properties are left out: %s", element->name, unused->str);
    }
    size_t done = 0;
    while (done < element->count && read_record(ply, element, roles, error)) {
        model_report_progress(model, text_fraction(ply->input));
        done++;
    }
    g_free(roles);
    if (done < element->count) {
        error_prefix(error, "%s %zu of %zu", element->name, done + 1, element->count);
    }
    return done == element->count;
}

static void mend_opacities(const Ply *ply) {
    PlyFloats *opacities = &ply->body->attributes[ATTRIBUTE_OPACITIES];
    // Reals may run to 255, as colours do.
    double full = ply->most_alpha > 2 ? UINT8_MAX : 1;
    // Bytes that are 0 or 1 throughout were never meant as a share of 255.
    if (ply->least_alpha >= full || ply->most_alpha <= 1.0 / UINT8_MAX) {
        list_free(opacities);
    }
    LIST_EACH (opacity, opacities) {
        *opacity /= (float)full;
    }
}

bool ply_body_read(TextLines *input, const PlyHeader *header, PlyBody *body, Model *model,
                   Error *error) {
    Ply ply = {.format = header->format, .input = input, .least_alpha = INFINITY, .body = body};
    ply.scalars[RED] = ply.scalars[GREEN] = ply.scalars[BLUE] = 1;
    bool ok = choose_columns(&ply, header, error);
    for (size_t i = 0; ok && i < header->elements.count; i++) {
        const PlyElement *element = &header->elements.items[i];
        ok = read_element(&ply, element, model, error);
        if (element == ply.vertex) {
            ply.has_face_colors = has_role(&ply, ply.face, RED);
        }
    }
    mend_opacities(&ply);
    list_free(&ply.corners);
    list_free(&ply.corner_uvs);
    list_free(&ply.unused);
    return ok;
}

void ply_body_clear(PlyBody *body) {
    list_free(&body->positions);
    list_free(&body->intensities);
    list_free(&body->face_sizes);
    for (Attribute a = 0; a < ATTRIBUTE_COUNT; a++) {
        list_free(&body->attributes[a]);
        list_free(&body->corner_attributes[a]);
    }
    for (ShapeKind kind = SHAPE_POINTS; kind <= SHAPE_MESH; kind++) {
        list_free(&body->corners[kind]);
    }
}
