// Windows and OS/2 bitmaps.
#include <glib.h>
#include <string.h>

#include "image/decode.h"

enum { FILE_HEADER = 14, CORE_HEADER = 12, INFO_HEADER = 40, ALPHA_HEADER = 56 };
enum { PLAIN = 0, RUNS_OF_8 = 1, RUNS_OF_4 = 2, BIT_FIELDS = 3, ALPHA_BIT_FIELDS = 6 };
// What may follow a zero count among runs. Any more is a number of single pixels.
enum { END_OF_ROW, END_OF_IMAGE, JUMP };

typedef struct {
    uint32_t header_size, width, height, depth, compression, compressed_size, colors;
    bool is_top_down;
    uint32_t masks[4];
    uint8_t palette[256][4];
} Bitmap;

bool decode_is_bmp(const uint8_t *data, size_t size) {
    if (size < FILE_HEADER + 4 || memcmp(data, "BM", 2) != 0) {
        return false;
    }
    uint32_t header_size = little_endian(data + FILE_HEADER, 4);
    return header_size >= CORE_HEADER && header_size <= 124 && header_size % 4 == 0;
}

static bool has_runs(const Bitmap *bitmap) {
    return bitmap->compression == RUNS_OF_8 || bitmap->compression == RUNS_OF_4;
}

static bool has_bit_fields(const Bitmap *bitmap) {
    return bitmap->compression == BIT_FIELDS || bitmap->compression == ALPHA_BIT_FIELDS;
}

static void read_header(const uint8_t *header, Bitmap *bitmap) {
    if (bitmap->header_size == CORE_HEADER) {
        bitmap->width = little_endian(header + 4, 2);
        bitmap->height = little_endian(header + 6, 2);
        bitmap->depth = little_endian(header + 10, 2);
        return;
    }
    // OS/2 may leave out the last members, which are then zero.
    uint8_t info[INFO_HEADER] = {0};
    memcpy(info, header, MIN(bitmap->header_size, sizeof info));
    uint32_t height = little_endian(info + 8, 4);
    bitmap->is_top_down = height > INT32_MAX;
    bitmap->width = little_endian(info + 4, 4);
    bitmap->height = bitmap->is_top_down ? -height : height;
    bitmap->depth = little_endian(info + 14, 2);
    bitmap->compression = little_endian(info + 16, 4);
    bitmap->compressed_size = little_endian(info + 20, 4);
    bitmap->colors = little_endian(info + 32, 4);
}

static bool check_header(const Bitmap *bitmap, Error *error) {
    uint32_t depth = bitmap->depth, compression = bitmap->compression;
    bool is_known = (compression == PLAIN &&
                     (depth == 24 || (depth <= 32 && __builtin_popcount(depth) == 1))) ||
                    (compression == RUNS_OF_8 && depth == 8) ||
                    (compression == RUNS_OF_4 && depth == 4) ||
                    (has_bit_fields(bitmap) && (depth == 16 || depth == 24 || depth == 32));
    if (!is_known) {
        return fail(error, ERROR_UNSUPPORTED,
                    "a BMP with compression %u and %u bits a pixel is not supported", compression,
                    depth);
    }
    if (bitmap->width == 0 || bitmap->width > INT32_MAX || bitmap->height == 0) {
        return fail_damaged(error, "BMP", "it holds no picture");
    }
    return decode_check_size(bitmap->width, bitmap->height, error);
}

// They are at the same place whether the header counts them as its own or not.
static bool read_masks(Unread file, Bitmap *bitmap, Error *error) {
    static const uint32_t OF_16[4] = {0x7C00, 0x3E0, 0x1F};
    static const uint32_t OF_32[4] = {0xFF0000, 0xFF00, 0xFF, 0xFF000000};
    if (!has_bit_fields(bitmap)) {
        memcpy(bitmap->masks, bitmap->depth == 16 ? OF_16 : OF_32, sizeof bitmap->masks);
        return true;
    }
    size_t count =
        bitmap->compression == ALPHA_BIT_FIELDS || bitmap->header_size >= ALPHA_HEADER ? 4 : 3;
    if (!unread_take(&file, FILE_HEADER + INFO_HEADER) || file.left < 4 * count) {
        return fail_cut_short(error, "BMP");
    }
    for (size_t i = 0; i < count; i++) {
        bitmap->masks[i] = little_endian(file.next + 4 * i, 4);
    }
    return true;
}

// An index past the palette is black, as Windows draws it.
static void read_palette(const uint8_t *start, size_t size, Bitmap *bitmap) {
    size_t entry = bitmap->header_size == CORE_HEADER ? 3 : 4;
    size_t count = bitmap->colors ? MIN(bitmap->colors, size / entry) : size / entry;
    for (size_t i = 0; i < G_N_ELEMENTS(bitmap->palette); i++) {
        for (size_t c = 0; i < count && c < 3; c++) {
            bitmap->palette[i][c] = start[i * entry + 2 - c];
        }
        bitmap->palette[i][3] = 255;
    }
}

static uint8_t *row_of(const Bitmap *bitmap, const Pixels *pixels, size_t y) {
    return pixels->rgba + (bitmap->is_top_down ? y : bitmap->height - 1 - y) * bitmap->width * 4;
}

// The first pixel of a byte is in its highest bits.
static unsigned index_at(const uint8_t *bytes, size_t x, unsigned depth) {
    return bytes[x * depth / 8] >> (8 - depth - x * depth % 8) & ((1U << depth) - 1);
}

static void read_row(const Bitmap *bitmap, const uint8_t *in, uint8_t *out) {
    size_t step = bitmap->depth / 8;
    for (size_t x = 0; x < bitmap->width; x++, out += 4) {
        if (bitmap->depth <= 8) {
            memcpy(out, bitmap->palette[index_at(in, x, bitmap->depth)], 4);
            continue;
        }
        uint32_t value = little_endian(in + x * step, step);
        for (size_t c = 0; c < 4; c++) {
            uint32_t mask = bitmap->masks[c];
            int shift = mask ? __builtin_ctz(mask) : 0;
            out[c] = mask ? scale_to_byte((value & mask) >> shift, mask >> shift) : 0;
        }
    }
}

static bool read_rows(const Bitmap *bitmap, Unread input, Pixels *pixels, Error *error) {
    size_t stride = ((size_t)bitmap->width * bitmap->depth + 31) / 32 * 4;
    if (input.left / stride < bitmap->height) {
        return fail_cut_short(error, "BMP");
    }
    if (!decode_allocate(pixels, bitmap->width, bitmap->height, error)) {
        return false;
    }
    for (size_t y = 0; y < bitmap->height; y++) {
        read_row(bitmap, input.next + y * stride, row_of(bitmap, pixels, y));
    }
    decode_drop_empty_alpha(pixels);
    return true;
}

// Without `pixels` it only looks for the end. Some writers run on into a row's padding.
static bool walk_runs(const Bitmap *bitmap, Unread input, const Pixels *pixels) {
    for (size_t x = 0, y = 0; y < bitmap->height;) {
        const uint8_t *pair = unread_take(&input, 2);
        if (!pair || (pair[0] == 0 && pair[1] == END_OF_IMAGE)) {
            return pair != NULL;
        }
        if (pair[0] == 0 && pair[1] <= JUMP) {
            const uint8_t *by = pair[1] == JUMP ? unread_take(&input, 2) : pair;
            if (!by) {
                return false;
            }
            x = pair[1] == JUMP ? x + by[0] : 0;
            y += pair[1] == JUMP ? by[1] : 1;
            continue;
        }
        size_t count = pair[0] ? pair[0] : pair[1], period = pair[0] ? 8 / bitmap->depth : count;
        const uint8_t *indices =
            pair[0] ? &pair[1] : unread_take(&input, (count * bitmap->depth + 15) / 16 * 2);
        for (size_t i = 0; indices && pixels && i < count && x + i < bitmap->width; i++) {
            memcpy(row_of(bitmap, pixels, y) + (x + i) * 4,
                   bitmap->palette[index_at(indices, i % period, bitmap->depth)], 4);
        }
        if (!indices) {
            return false;
        }
        x += count;
    }
    return true;
}

static bool read_runs(const Bitmap *bitmap, Unread input, Pixels *pixels, Error *error) {
    if (input.left < bitmap->compressed_size || !walk_runs(bitmap, input, NULL)) {
        return fail_cut_short(error, "BMP");
    }
    if (!decode_allocate(pixels, bitmap->width, bitmap->height, error)) {
        return false;
    }
    // What the runs jump over has the first colour.
    for (size_t i = 0; i < (size_t)bitmap->width * bitmap->height; i++) {
        memcpy(pixels->rgba + 4 * i, bitmap->palette[0], 4);
    }
    return walk_runs(bitmap, input, pixels);
}

bool decode_bmp(const uint8_t *data, size_t size, Pixels *pixels, Error *error) {
    Bitmap bitmap = {.header_size = little_endian(data + FILE_HEADER, 4)};
    size_t header_end = FILE_HEADER + bitmap.header_size, start = little_endian(data + 10, 4);
    if (size < header_end || size < start) {
        return fail_cut_short(error, "BMP");
    }
    if (start < header_end) {
        return fail_damaged(error, "BMP", "its pixels start within its header");
    }
    read_header(data + FILE_HEADER, &bitmap);
    if (!check_header(&bitmap, error) || !read_masks((Unread){data, size}, &bitmap, error)) {
        return false;
    }
    read_palette(data + header_end, start - header_end, &bitmap);
    Unread input = {data + start, size - start};
    return has_runs(&bitmap) ? read_runs(&bitmap, input, pixels, error)
                             : read_rows(&bitmap, input, pixels, error);
}
