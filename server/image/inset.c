#include "image/inset.h"

#include <glib.h>
#include <string.h>

const uint8_t *inset_rows(const Inset *inset, int top, int count, uint8_t **buffer) {
    const Pixels *part = &inset->part;
    size_t row_bytes = (size_t)inset->width * 4, part_bytes = (size_t)part->width * 4;
    if (part->width == inset->width && top >= inset->y && top + count <= inset->y + part->height) {
        return part->rgba + (size_t)(top - inset->y) * row_bytes;
    }
    uint8_t *rows = *buffer = *buffer ? *buffer : g_malloc_n((size_t)count, row_bytes);
    for (size_t at = 0; at < row_bytes; at += 4) {
        memcpy(rows + at, inset->around, 4);
    }
    // Last first, since the first row is the pattern for the others.
    for (int i = count - 1; i >= 0; i--) {
        uint8_t *row = memmove(rows + (size_t)i * row_bytes, rows, row_bytes);
        int y = top + i - inset->y;
        if (y >= 0 && y < part->height) {
            memcpy(row + (size_t)inset->x * 4, part->rgba + (size_t)y * part_bytes, part_bytes);
        }
    }
    return rows;
}

void pixels_divide_by_alpha(uint8_t *into, const uint8_t *row, int width) {
    memcpy(into, row, (size_t)width * 4);
    for (uint8_t *pixel = into; pixel < into + (size_t)width * 4; pixel += 4) {
        unsigned alpha = pixel[3];
        for (int i = 0; alpha > 0 && alpha < UINT8_MAX && i < 3; i++) {
            pixel[i] = (uint8_t)MIN((pixel[i] * 255U + alpha / 2) / alpha, 255U);
        }
    }
}
