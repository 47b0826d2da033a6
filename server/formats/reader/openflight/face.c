#include "formats/reader/openflight/face.h"

// Offsets in a face's record. A mesh has the same fields, four bytes later.
enum {
    DRAW_AT = 18,
    TEXTURE_WHITE_AT = 19,
    SHORT_COLOR_AT = 20,
    BILLBOARD_AT = 25,
    DETAIL_TEXTURE_AT = 26,
    TEXTURE_AT = 28,
    MATERIAL_AT = 30,
    TRANSPARENCY_AT = 40,
    FLAGS_AT = 44,
    LIGHT_MODE_AT = 48,
    PACKED_COLOR_AT = 56,
    COLOR_AT = 68,
    MESH_SHIFT = 4,
};
enum { FACE_NO_COLOR = 1, FACE_PACKED_COLOR = 3, FACE_HIDDEN = 5 };
enum {
    DRAW_FRONT,
    DRAW_TWO_SIDED,
    DRAW_CLOSED_WIRE,
    DRAW_WIRE,
    DRAW_OUTLINED,
    DRAW_FIRST_LIGHT = 8
};
enum { BILLBOARD_AXIAL = 2, BILLBOARD_POINT = 4 };
enum { LIGHT_VERTEX_COLORS = 1, LIGHT_LIT = 2 }; // the bits of a light mode
enum { OBJECT_FLAGS_AT = 12, OBJECT_TRANSPARENCY_AT = 18, OBJECT_UNLIT = 3, OBJECT_FLAT = 4 };
enum { TRIANGLE_STRIP = 1, TRIANGLE_FAN, QUAD_STRIP };

// A scene has no depth offset, so a subface is raised by this share of its width. That outlasts
// the depth buffer's rounding until the subface is about a pixel wide.
#define LIFT_PER_WIDTH 5e-4

typedef struct {
    const Scope *scope;
    Record fields; // empty for light points
    Setting setting;
    bool is_subface;
    double highest_lift;
    Batches *batches;
    FlightVertices vertices;
} Face;

static int index_at(const Face *face, size_t offset) {
    return record_has(face->fields, offset, 2) ? (int16_t)record_u16(face->fields, offset) : -1;
}

static unsigned draw_type(const Face *face) {
    return face->fields.size > 0 ? record_u8(face->fields, DRAW_AT) : DRAW_FIRST_LIGHT;
}

static bool is_billboard(const Face *face) {
    uint8_t mode = record_u8(face->fields, BILLBOARD_AT);
    return mode == BILLBOARD_AXIAL || mode == BILLBOARD_POINT;
}

// Old faces have no such field, so the kind of their vertices decides.
static unsigned light_mode(const Face *face) {
    if (record_has(face->fields, LIGHT_MODE_AT, 1)) {
        return record_u8(face->fields, LIGHT_MODE_AT);
    }
    if (face->fields.size == 0) {
        return LIGHT_VERTEX_COLORS;
    }
    return face->vertices.items[0].has_normal      ? LIGHT_LIT
           : face->scope->database->version < 1300 ? LIGHT_VERTEX_COLORS
                                                   : 0;
}

static ShapeKind kind_of(const Face *face) {
    unsigned draw = draw_type(face);
    if (draw >= DRAW_FIRST_LIGHT || face->vertices.count == 1) {
        return SHAPE_POINTS;
    }
    bool is_wire = draw == DRAW_CLOSED_WIRE || draw == DRAW_WIRE;
    return is_wire || face->vertices.count == 2 ? SHAPE_LINES : SHAPE_MESH;
}

static const MaterialEntry *material_of(const Face *face) {
    const Database *palette = face->scope->materials;
    int index = index_at(face, MATERIAL_AT);
    const MaterialEntry *material = g_hash_table_lookup(palette->materials, GINT_TO_POINTER(index));
    if (index >= 0 && !material) {
        model_warn(face->scope->flight->model, "the palette of '%s' lacks the material %d",
                   palette->file->name, index);
    }
    return material;
}

static const FlightTexture *texture_of(const Face *face, bool has_uvs) {
    int index = index_at(face, TEXTURE_AT);
    if (index >= 0 && !has_uvs) {
        model_warn(face->scope->flight->model, "textures are left out of faces that have no UVs");
    }
    return index >= 0 && has_uvs ? flight_texture(face->scope, (unsigned)index) : NULL;
}

static double opacity_at(Record record, size_t offset) {
    return 1 - (double)record_u16(record, offset) / UINT16_MAX;
}

static Look look_of(const Face *face) {
    Record object = face->setting.object;
    Look look = {
        .kind = kind_of(face),
        .material = material_of(face),
        .opacity =
            opacity_at(face->fields, TRANSPARENCY_AT) * opacity_at(object, OBJECT_TRANSPARENCY_AT),
        .is_hidden = record_flag(face->fields, FLAGS_AT, FACE_HIDDEN),
    };
    if (look.kind != SHAPE_MESH) {
        return look;
    }
    bool has_normals = true, has_uvs = false;
    LIST_EACH (vertex, &face->vertices) {
        has_normals &= vertex->has_normal;
        has_uvs |= vertex->has_uv;
    }
    look.texture = texture_of(face, has_uvs);
    look.is_lit = light_mode(face) & LIGHT_LIT &&
                  !record_flag(object, OBJECT_FLAGS_AT, OBJECT_UNLIT) &&
                  !(look.texture && look.texture->replaces_color);
    look.has_normals =
        look.is_lit && has_normals && !record_flag(object, OBJECT_FLAGS_AT, OBJECT_FLAT);
    look.is_two_sided = draw_type(face) != DRAW_FRONT || is_billboard(face);
    return look;
}

static Vec3 color_of(const Face *face) {
    Record fields = face->fields;
    Vec3 color = COLOR_WHITE;
    bool is_white = record_u8(fields, TEXTURE_WHITE_AT) && index_at(face, TEXTURE_AT) >= 0;
    if (is_white || record_flag(fields, FLAGS_AT, FACE_NO_COLOR)) {
        return color;
    }
    if (record_flag(fields, FLAGS_AT, FACE_PACKED_COLOR) &&
        record_has(fields, PACKED_COLOR_AT, 4)) {
        return record_color(fields, PACKED_COLOR_AT);
    }
    if (face->scope->database->version >= 1510 && record_has(fields, COLOR_AT, 4)) {
        palette_color(face->scope, record_u32(fields, COLOR_AT), &color);
    } else if (index_at(face, SHORT_COLOR_AT) != -1) {
        palette_color(face->scope, record_u16(fields, SHORT_COLOR_AT), &color);
    }
    return color;
}

static void paint(Face *face, const Look *look) {
    bool is_replaced = look->texture && look->texture->replaces_color;
    bool keeps_own = !is_replaced && light_mode(face) & LIGHT_VERTEX_COLORS;
    Vec3 color = is_replaced ? COLOR_WHITE : color_of(face);
    LIST_EACH (vertex, &face->vertices) {
        if (!keeps_own || !vertex->has_color) {
            vec3_narrow(color, vertex->color);
        }
    }
}

static void lift(Face *face, FlightVertex *corners, size_t count) {
    Vec3 twice_area = VEC3(0, 0, 0), first = corners[0].position;
    Box box = {first, first};
    for (size_t i = 1; i < count; i++) {
        twice_area = vec3_add(twice_area, vec3_cross(vec3_sub(corners[i - 1].position, first),
                                                     vec3_sub(corners[i].position, first)));
        box_add_point(&box, corners[i].position);
    }
    double width = greater(0, vec3_length(twice_area) / 2 / vec3_length(box_size(&box)));
    double height = face->setting.lift + LIFT_PER_WIDTH * width;
    for (size_t i = 0; i < count; i++) {
        corners[i].position = vec3_along(corners[i].position, vec3_unit(twice_area), height);
    }
    face->highest_lift = greater(face->highest_lift, height);
}

static void add_polygon(Face *face, Batch *batch, FlightVertex *corners, size_t count) {
    ShapeKind kind = kind_of(face);
    if (face->is_subface) {
        lift(face, corners, count);
    }
    if (kind != SHAPE_LINES) {
        batch_add(batch, corners, count);
        return;
    }
    bool is_closed = count > 2 && draw_type(face) == DRAW_CLOSED_WIRE;
    for (size_t i = 0; i < count - !is_closed; i++) {
        batch_add(batch, (FlightVertex[]){corners[i], corners[(i + 1) % count]}, 2);
    }
}

// `primitive` says how the vertices are joined; any but a strip or a fan is one polygon.
static void add_vertices(Face *face, unsigned primitive) {
    FlightVertex *v = face->vertices.items;
    size_t count = face->vertices.count;
    Look look = look_of(face);
    paint(face, &look);
    Batch *batch = batches_get(face->batches, &look);
    if (primitive == TRIANGLE_STRIP || primitive == TRIANGLE_FAN) {
        for (size_t i = 2; i < count; i++) {
            size_t odd = i % 2;
            size_t a = primitive == TRIANGLE_FAN ? 0 : i - 2 + odd;
            size_t b = primitive == TRIANGLE_FAN ? i - 1 : i - 1 - odd;
            add_polygon(face, batch, (FlightVertex[]){v[a], v[b], v[i]}, 3);
        }
    } else if (primitive == QUAD_STRIP) {
        for (size_t i = 3; i < count; i += 2) {
            add_polygon(face, batch, (FlightVertex[]){v[i - 3], v[i - 2], v[i], v[i - 1]}, 4);
        }
    } else {
        add_polygon(face, batch, v, count);
    }
}

static void take_vertices(Face *face, bool are_whole, unsigned primitive) {
    if (!are_whole) {
        model_warn(face->scope->flight->model,
                   "'%s' is damaged: the faces whose vertices it lacks are left out",
                   face->scope->database->file->name);
    } else if (face->vertices.count > 0) {
        add_vertices(face, primitive);
    }
    face->vertices.count = 0;
}

static void add_primitives(Face *face, const Bead *mesh) {
    Record pool = bead_extra(mesh, OPCODE_VERTEX_POOL);
    LIST_EACH (extra, &mesh->extras) {
        if (record_opcode(*extra) == OPCODE_MESH_PRIMITIVE) {
            bool are_whole = vertices_of_primitive(face->scope, pool, *extra, &face->vertices);
            take_vertices(face, are_whole, record_u16(*extra, 4));
        }
    }
}

static void warn_of_losses(const Face *face) {
    Model *model = face->scope->flight->model;
    if (is_billboard(face)) {
        model_warn(model, "billboards show both sides, and do not turn to face the eye");
    }
    if (draw_type(face) == DRAW_OUTLINED) {
        model_warn(model, "the outlines around faces are left out");
    }
    if (draw_type(face) >= DRAW_FIRST_LIGHT) {
        model_warn(model, "light points are plain points, with no direction, size or flashing");
    }
    if (index_at(face, DETAIL_TEXTURE_AT) >= 0 && index_at(face, TEXTURE_AT) >= 0) {
        model_warn(model, "detail textures are left out");
    }
}

Setting face_add(const Scope *scope, const Bead *bead, Setting setting, Batches *batches) {
    Face face = {scope, .setting = setting, .is_subface = bead->is_subface, .batches = batches};
    if (bead_opcode(bead) == OPCODE_MESH) {
        face.fields = record_part(bead->record, MESH_SHIFT, bead->record.size - MESH_SHIFT);
        add_primitives(&face, bead);
    } else {
        face.fields = bead_opcode(bead) == OPCODE_FACE ? bead->record : (Record){0};
        take_vertices(&face, vertices_of_face(scope, bead, &face.vertices), 0);
    }
    warn_of_losses(&face);
    list_free(&face.vertices);
    return (Setting){setting.object, face.highest_lift};
}
