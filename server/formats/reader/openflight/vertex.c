#include "formats/reader/openflight/vertex.h"

enum { BRIGHTEST = 127, MOST_COLORS = 1024, OLD_SHADED_COLORS = 32, OLD_FIXED_COLOR = 0x1000 };
enum { VERTEX_NO_COLOR = 2, VERTEX_PACKED_COLOR = 3 };
enum { POOL_POSITION, POOL_COLOR_INDEX, POOL_PACKED_COLOR, POOL_NORMAL, POOL_UV, POOL_FLAGS = 12 };
enum { POOL_MASK_AT = 8, POOL_HEAD = 12, PRIMITIVE_HEAD = 12 };

bool palette_color(const Scope *scope, uint32_t code, Vec3 *color) {
    bool is_old = scope->colors->version < 1400, is_fixed = is_old && code & OLD_FIXED_COLOR;
    size_t index = is_fixed ? OLD_SHADED_COLORS + (code ^ OLD_FIXED_COLOR) : code >> 7;
    Record entry = is_old ? record_part(scope->colors->colors, RECORD_HEAD + 6 * index, 6)
                          : record_part(scope->colors->colors, 132 + 4 * index, 4);
    if (index >= MOST_COLORS || entry.size == 0) {
        return false;
    }
    Vec3 full = is_old ? VEC3(record_u16(entry, 0) / 255.0, record_u16(entry, 2) / 255.0,
                              record_u16(entry, 4) / 255.0)
                       : record_color(entry, 0);
    *color = vec3_scale(full, is_fixed ? 1 : (double)(code & BRIGHTEST) / BRIGHTEST);
    return true;
}

static void set_normal(FlightVertex *vertex, Vec3 normal) {
    vertex->has_normal = vec3_is_finite(normal) && vec3_length(normal) > 0;
    vec3_narrow(normal, vertex->normal);
}

static void set_uv(FlightVertex *vertex, Record record, size_t offset) {
    vertex->has_uv = record_has(record, offset, 8);
    vertex->uv[0] = (float)record_float(record, offset);
    vertex->uv[1] = (float)(1 - record_float(record, offset + 4));
}

static void set_indexed_color(const Scope *scope, FlightVertex *vertex, uint32_t code) {
    Vec3 color = COLOR_WHITE;
    vertex->has_color = palette_color(scope, code, &color);
    vec3_narrow(color, vertex->color);
}

// Writers that know no alpha leave it at 0.
static void warn_of_alpha(const Scope *scope, uint8_t alpha) {
    if (alpha > 0 && alpha < UINT8_MAX) {
        model_warn(scope->flight->model, "the alpha of vertex colours is left out");
    }
}

static void set_packed_color(const Scope *scope, FlightVertex *vertex, Record record,
                             size_t offset) {
    vertex->has_color = record_has(record, offset, 4);
    vec3_narrow(record_color(record, offset), vertex->color);
    warn_of_alpha(scope, record_u8(record, offset));
}

static void set_short_color(const Scope *scope, FlightVertex *vertex, uint16_t code) {
    if (code != UINT16_MAX) {
        set_indexed_color(scope, vertex, code);
    }
}

static FlightVertex vertex_at(const Scope *scope, Vec3 position) {
    return (FlightVertex){vec3_scale(position, scope->database->meters_per_unit)};
}

static bool add_palette_vertex(const Scope *scope, size_t offset, FlightVertices *vertices) {
    Record palette = scope->database->vertices;
    Record record = record_part(palette, offset, record_u16(palette, offset + 2));
    Opcode opcode = record_opcode(record);
    size_t at = 32;
    if (opcode < OPCODE_VERTEX || opcode > OPCODE_VERTEX_UV || record.size < at) {
        return false;
    }
    FlightVertex vertex = vertex_at(scope, record_doubles(record, 8));
    if (opcode == OPCODE_VERTEX_NORMAL || opcode == OPCODE_VERTEX_NORMAL_UV) {
        set_normal(&vertex, record_floats(record, at));
        at += 12;
    }
    if (opcode == OPCODE_VERTEX_UV || opcode == OPCODE_VERTEX_NORMAL_UV) {
        set_uv(&vertex, record, at);
        at += 8;
    }
    if (record_flag(record, 6, VERTEX_NO_COLOR)) {
        vertex.has_color = false;
    } else if (record_flag(record, 6, VERTEX_PACKED_COLOR)) {
        set_packed_color(scope, &vertex, record, at);
    } else if (scope->database->version < 1510) {
        set_short_color(scope, &vertex, record_u16(record, 4));
    } else if (record_has(record, at + 4, 4)) {
        set_indexed_color(scope, &vertex, record_u32(record, at + 4));
    }
    list_push(vertices, vertex);
    return true;
}

// Before there was a palette, each vertex followed its face, in integers.
static FlightVertex old_vertex(const Scope *scope, Record record) {
    FlightVertex vertex = vertex_at(scope, record_integers(record, 4));
    size_t at = 16;
    if (record_opcode(record) != OPCODE_OLD_VERTEX) {
        set_short_color(scope, &vertex, record_u16(record, at + 2));
        at += 4;
    }
    if (record_opcode(record) == OPCODE_OLD_VERTEX_NORMAL) {
        set_normal(&vertex, vec3_unit(record_integers(record, at)));
        at += 12;
    }
    set_uv(&vertex, record, at);
    return vertex;
}

static bool add_listed(const Scope *scope, Record list, size_t stride, FlightVertices *vertices) {
    for (size_t at = RECORD_HEAD; record_has(list, at, stride); at += stride) {
        if (!add_palette_vertex(scope, record_u32(list, at), vertices)) {
            return false;
        }
    }
    return true;
}

bool vertices_of_face(const Scope *scope, const Bead *bead, FlightVertices *vertices) {
    bool ok = true;
    LIST_EACH (extra, &bead->extras) {
        Opcode opcode = record_opcode(*extra);
        if (opcode == OPCODE_VERTEX_LIST) {
            ok &= add_listed(scope, *extra, 4, vertices);
        } else if (opcode == OPCODE_MORPH_VERTEX_LIST) {
            model_warn(scope->flight->model, "levels of detail switch without morphing");
            ok &= add_listed(scope, *extra, 8, vertices);
        } else if (opcode >= OPCODE_OLD_VERTEX && opcode <= OPCODE_OLD_VERTEX_NORMAL) {
            list_push(vertices, old_vertex(scope, *extra));
        }
    }
    return ok;
}

// Fills in where each attribute starts in a vertex, and returns the vertex's size.
static size_t lay_out_pool(Record pool, size_t starts[POOL_FLAGS]) {
    static const size_t SIZES[POOL_UV + 1] = {24, 4, 4, 12, 8};
    size_t size = 0;
    for (unsigned flag = 0; flag < POOL_FLAGS; flag++) {
        starts[flag] = size;
        size += record_flag(pool, POOL_MASK_AT, flag) ? SIZES[MIN(flag, POOL_UV)] : 0;
    }
    return size;
}

static FlightVertex pool_vertex(const Scope *scope, Record pool, Record entry,
                                const size_t starts[POOL_FLAGS]) {
    FlightVertex vertex = vertex_at(scope, record_doubles(entry, starts[POOL_POSITION]));
    if (record_flag(pool, POOL_MASK_AT, POOL_COLOR_INDEX)) {
        set_indexed_color(scope, &vertex, record_unsigned(entry, starts[POOL_COLOR_INDEX] + 1, 3));
        warn_of_alpha(scope, record_u8(entry, starts[POOL_COLOR_INDEX]));
    }
    if (record_flag(pool, POOL_MASK_AT, POOL_PACKED_COLOR)) {
        set_packed_color(scope, &vertex, entry, starts[POOL_PACKED_COLOR]);
    }
    if (record_flag(pool, POOL_MASK_AT, POOL_NORMAL)) {
        set_normal(&vertex, record_floats(entry, starts[POOL_NORMAL]));
    }
    if (record_flag(pool, POOL_MASK_AT, POOL_UV)) {
        set_uv(&vertex, entry, starts[POOL_UV]);
    }
    return vertex;
}

bool vertices_of_primitive(const Scope *scope, Record pool, Record primitive,
                           FlightVertices *vertices) {
    size_t starts[POOL_FLAGS], stride = lay_out_pool(pool, starts);
    size_t width = record_u16(primitive, 6), count = record_u32(primitive, 8);
    if (!record_flag(pool, POOL_MASK_AT, POOL_POSITION) || width < 1 || width > 4 ||
        !record_has(primitive, PRIMITIVE_HEAD, count * width)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        size_t index = record_unsigned(primitive, PRIMITIVE_HEAD + i * width, width);
        Record entry = record_part(pool, POOL_HEAD + index * stride, stride);
        if (entry.size == 0) {
            return false;
        }
        list_push(vertices, pool_vertex(scope, pool, entry, starts));
    }
    return true;
}
