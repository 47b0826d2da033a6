// The records that an OpenFlight file is a series of, and the big-endian values in them.
#pragma once

#include <glib.h>
#include <stdint.h>

#include "geometry/math3d.h"

typedef enum {
    OPCODE_HEADER = 1,
    OPCODE_GROUP = 2,
    OPCODE_OLD_LOD = 3,
    OPCODE_OBJECT = 4,
    OPCODE_FACE = 5,
    OPCODE_OLD_VERTEX = 7,
    OPCODE_OLD_VERTEX_COLOR = 8,
    OPCODE_OLD_VERTEX_NORMAL = 9,
    OPCODE_PUSH = 10,
    OPCODE_POP = 11,
    OPCODE_DOF = 14,
    OPCODE_PUSH_SUBFACE = 19,
    OPCODE_POP_SUBFACE = 20,
    OPCODE_PUSH_EXTENSION = 21,
    OPCODE_POP_EXTENSION = 22,
    OPCODE_CONTINUATION = 23,
    OPCODE_COMMENT = 31,
    OPCODE_COLOR_PALETTE = 32,
    OPCODE_LONG_ID = 33,
    OPCODE_MATRIX = 49,
    OPCODE_REPLICATE = 60,
    OPCODE_INSTANCE = 61,
    OPCODE_INSTANCE_DEFINITION = 62,
    OPCODE_EXTERNAL = 63,
    OPCODE_TEXTURE = 64,
    OPCODE_OLD_MATERIALS = 66,
    OPCODE_VERTEX_PALETTE = 67,
    OPCODE_VERTEX = 68,
    OPCODE_VERTEX_NORMAL = 69,
    OPCODE_VERTEX_NORMAL_UV = 70,
    OPCODE_VERTEX_UV = 71,
    OPCODE_VERTEX_LIST = 72,
    OPCODE_LOD = 73,
    OPCODE_MESH = 84,
    OPCODE_VERTEX_POOL = 85,
    OPCODE_MESH_PRIMITIVE = 86,
    OPCODE_MORPH_VERTEX_LIST = 89,
    OPCODE_GENERAL_MATRIX = 94,
    OPCODE_SWITCH = 96,
    OPCODE_LIGHT_POINT = 111,
    OPCODE_MATERIAL = 113,
    OPCODE_PUSH_ATTRIBUTE = 122,
    OPCODE_POP_ATTRIBUTE = 123,
    OPCODE_INDEXED_LIGHT_POINT = 130,
} Opcode;

// An opcode and a length.
enum { RECORD_HEAD = 4 };

// Borrowed bytes. Offsets count from the opcode, as the specification's do. Each version made
// records longer, so whatever lies past the end reads as 0.
typedef struct {
    const uint8_t *data;
    size_t size;
} Record;

static inline Record record_of(GBytes *bytes) {
    return (Record){g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)};
}

static inline bool record_has(Record record, size_t offset, size_t size) {
    return offset <= record.size && size <= record.size - offset;
}

// Empty unless all of it is there.
static inline Record record_part(Record record, size_t offset, size_t size) {
    return record_has(record, offset, size) ? (Record){record.data + offset, size} : (Record){0};
}

static inline uint64_t record_unsigned(Record record, size_t offset, size_t size) {
    if (!record.data || !record_has(record, offset, size)) {
        return 0;
    }
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++) {
        value = value << 8 | record.data[offset + i];
    }
    return value;
}

static inline uint8_t record_u8(Record record, size_t offset) {
    return (uint8_t)record_unsigned(record, offset, 1);
}

static inline uint16_t record_u16(Record record, size_t offset) {
    return (uint16_t)record_unsigned(record, offset, 2);
}

static inline uint32_t record_u32(Record record, size_t offset) {
    return (uint32_t)record_unsigned(record, offset, 4);
}

static inline Opcode record_opcode(Record record) {
    return record_u16(record, 0);
}

// The specification numbers flags from the most significant bit.
static inline bool record_flag(Record record, size_t offset, unsigned bit) {
    return record_u8(record, offset + bit / 8) & (0x80U >> bit % 8);
}

double record_float(Record record, size_t offset);
double record_double(Record record, size_t offset);
Vec3 record_floats(Record record, size_t offset);
Vec3 record_doubles(Record record, size_t offset);
Vec3 record_integers(Record record, size_t offset);
// From the bytes alpha, blue, green, red.
Vec3 record_color(Record record, size_t offset);
// Up to `size` bytes of text, as UTF-8 for the caller to free.
char *record_text(Record record, size_t offset, size_t size);
