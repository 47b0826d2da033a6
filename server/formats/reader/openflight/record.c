#include "formats/reader/openflight/record.h"

#include <string.h>

#include "formats/reader/text.h"

double record_float(Record record, size_t offset) {
    uint32_t bits = record_u32(record, offset);
    float value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

double record_double(Record record, size_t offset) {
    uint64_t bits = record_unsigned(record, offset, 8);
    double value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

Vec3 record_floats(Record record, size_t offset) {
    return VEC3(record_float(record, offset), record_float(record, offset + 4),
                record_float(record, offset + 8));
}

Vec3 record_doubles(Record record, size_t offset) {
    return VEC3(record_double(record, offset), record_double(record, offset + 8),
                record_double(record, offset + 16));
}

Vec3 record_integers(Record record, size_t offset) {
    return VEC3((int32_t)record_u32(record, offset), (int32_t)record_u32(record, offset + 4),
                (int32_t)record_u32(record, offset + 8));
}

Vec3 record_color(Record record, size_t offset) {
    return VEC3(record_u8(record, offset + 3) / 255.0, record_u8(record, offset + 2) / 255.0,
                record_u8(record, offset + 1) / 255.0);
}

char *record_text(Record record, size_t offset, size_t size) {
    if (offset >= record.size) {
        return g_strdup("");
    }
    g_autofree char *raw =
        g_strndup((const char *)record.data + offset, MIN(size, record.size - offset));
    return text_name(g_strstrip(raw));
}
