#include "formats/reader/ply_body.h"

#include <string.h>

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
    CORNERS,
    CORNER_UVS,
    FROM,
    TO,
    UNUSED
} Role;
enum { COLUMN_COUNT = CORNERS };

static const char *const ROLE_NAMES[UNUSED][4] = {
    [X] = {"x"},
    [Y] = {"y"},
    [Z] = {"z"},
    [NX] = {"nx", "normal_x"},
    [NY] = {"ny", "normal_y"},
    [NZ] = {"nz", "normal_z"},
    [RED] = {"red", "r", "diffuse_red"},
    [GREEN] = {"green", "g", "diffuse_green"},
    [BLUE] = {"blue", "b", "diffuse_blue"},
    [U] = {"u", "s", "texture_u"},
    [V] = {"v", "t", "texture_v"},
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
    bool has_column[COLUMN_COUNT];
    // MeshLab writes white for vertices that have no colour, beside the colours of the faces.
    bool has_painted_vertex;
    bool has_face_colors, has_corner_uvs;
    size_t width, vertex_count, face_count;
    PlyBody *body;
    LIST(float) unshared;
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
        fits = role < CORNERS;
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
    for (Role role = 0; role < CORNERS; role++) {
        ply->has_column[role] = has_role(ply, ply->vertex, role) ||
                                has_role(ply, ply->face, role) ||
                                (role >= U && ply->has_corner_uvs);
        ply->width += ply->has_column[role];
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

static bool read_property(Ply *ply, const PlyProperty *property, Role role, Error *error) {
    if (property->length_type) {
        Numbers *list = role == CORNERS      ? &ply->corners
                        : role == CORNER_UVS ? &ply->corner_uvs
                                             : &ply->unused;
        return read_list(ply, property, list, error);
    }
    if (!read_value(ply, property->type, &ply->scalars[role], error)) {
        return false;
    }
    if (role >= RED && role <= BLUE && !property->type->is_real) {
        ply->scalars[role] /= property->type->size == sizeof(uint16_t) ? UINT16_MAX : UINT8_MAX;
    }
    return true;
}

static void keep_vertex(Ply *ply) {
    for (Role role = 0; role < CORNERS; role++) {
        if (ply->has_column[role]) {
            list_push(&ply->body->vertices, (float)ply->scalars[role]);
        }
    }
    const double *rgb = &ply->scalars[RED];
    ply->has_painted_vertex |= !(rgb[0] == 1 && rgb[1] == 1 && rgb[2] == 1);
    ply->vertex_count++;
}

// Returns the index of a copy of the vertex, with what the face at hand says of that corner.
static size_t unshare_vertex(Ply *ply, size_t vertex, size_t corner) {
    const float *column = ply->body->vertices.items + vertex * ply->width;
    for (Role role = 0; role < CORNERS; role++) {
        if (!ply->has_column[role]) {
            continue;
        }
        double value = *column++;
        if (role >= U && 2 * corner + 1 < ply->corner_uvs.count) {
            value = ply->corner_uvs.items[2 * corner + role - U];
        } else if (role >= RED && role <= BLUE && ply->has_face_colors) {
            value = ply->scalars[role];
        }
        list_push(&ply->unshared, (float)value);
    }
    return ply->unshared.count / ply->width - 1;
}

static bool keep_face(Ply *ply, const double *corners, size_t count, Error *error) {
    if (count == 0) {
        return true;
    }
    list_push(&ply->body->faces, (uint32_t)count);
    for (size_t i = 0; i < count; i++) {
        if (!(corners[i] >= 0 && corners[i] < (double)ply->vertex_count)) {
            return fail(error, ERROR_INVALID, "the index %.0f is out of range for %zu vertices",
                        corners[i], ply->vertex_count);
        }
        size_t index = (size_t)corners[i];
        index = ply->body->is_unshared ? unshare_vertex(ply, index, i) : index;
        list_push(&ply->body->faces, (uint32_t)index);
    }
    ply->face_count++;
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
        done++;
    }
    g_free(roles);
    if (done < element->count) {
        error_prefix(error, "%s %zu of %zu", element->name, done + 1, element->count);
    }
    return done == element->count;
}

static void finish(Ply *ply) {
    PlyBody *body = ply->body;
    if (ply->unshared.count > 0) {
        list_free(&body->vertices);
        body->vertices.items = g_steal_pointer(&ply->unshared.items);
        body->vertices.count = body->vertices.capacity = ply->unshared.count;
        ply->vertex_count = ply->unshared.count / ply->width;
    }
    body->declarations = g_string_new(NULL);
    g_string_append_printf(body->declarations, "element vertex %zu\n", ply->vertex_count);
    for (Role role = 0; role < CORNERS; role++) {
        if (ply->has_column[role]) {
            g_string_append_printf(body->declarations, "property float %s\n", ROLE_NAMES[role][0]);
        }
    }
    if (ply->face_count > 0) {
        g_string_append_printf(body->declarations, "element face %zu\nproperty list uint uint %s\n",
                               ply->face_count, ROLE_NAMES[CORNERS][0]);
    }
}

bool ply_body_read(TextLines *input, const PlyHeader *header, PlyBody *body, Model *model,
                   Error *error) {
    Ply ply = {.format = header->format, .input = input, .body = body};
    ply.scalars[RED] = ply.scalars[GREEN] = ply.scalars[BLUE] = 1;
    bool ok = choose_columns(&ply, header, error);
    for (size_t i = 0; ok && i < header->elements.count; i++) {
        const PlyElement *element = &header->elements.items[i];
        ok = read_element(&ply, element, model, error);
        if (element == ply.vertex) {
            ply.has_face_colors = has_role(&ply, ply.face, RED);
            body->is_unshared = ply.has_face_colors || ply.has_corner_uvs;
        }
    }
    if (ok) {
        finish(&ply);
    }
    list_free(&ply.unshared);
    list_free(&ply.corners);
    list_free(&ply.corner_uvs);
    list_free(&ply.unused);
    return ok;
}

void ply_body_clear(PlyBody *body) {
    if (body->declarations) {
        g_string_free(body->declarations, true);
    }
    list_free(&body->vertices);
    list_free(&body->faces);
}
