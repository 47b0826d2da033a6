// Truevision TGA.
#include <glib.h>
#include <string.h>

#include "image/decode.h"

enum { HEADER_SIZE = 18, LONGEST_RUN = 128 };
enum { MAPPED = 1, TRUE_COLOR = 2, GREY = 3, WITH_RUNS = 8 };
enum { ALPHA_BITS = 0x0F, FROM_RIGHT = 0x10, FROM_TOP = 0x20, INTERLEAVED = 0xC0 };

typedef struct {
    uint32_t id_size, has_map, kind, has_runs, first_color, colors, color_depth;
    uint32_t width, height, depth, flags;
    const uint8_t *map;
} Targa;

static Targa read_header(const uint8_t *header) {
    return (Targa){.id_size = header[0],
                   .has_map = header[1],
                   .kind = header[2] & ~WITH_RUNS,
                   .has_runs = header[2] & WITH_RUNS,
                   .first_color = little_endian(header + 3, 2),
                   .colors = little_endian(header + 5, 2),
                   .color_depth = header[7],
                   .width = little_endian(header + 12, 2),
                   .height = little_endian(header + 14, 2),
                   .depth = header[16],
                   .flags = header[17]};
}

static bool is_color_depth(uint32_t depth) {
    return depth == 15 || depth == 16 || depth == 24 || depth == 32;
}

static size_t bytes_for(uint32_t depth) {
    return (depth + 7) / 8;
}

bool decode_is_tga(const uint8_t *data, size_t size) {
    if (size < HEADER_SIZE) {
        return false;
    }
    Targa targa = read_header(data);
    bool is_narrow = targa.depth == 8 || targa.depth == 16;
    bool fits_kind =
        (targa.kind == TRUE_COLOR && is_color_depth(targa.depth)) ||
        (targa.kind == GREY && is_narrow) ||
        (targa.kind == MAPPED && is_narrow && targa.has_map && is_color_depth(targa.color_depth));
    return fits_kind && targa.has_map <= 1 && targa.width > 0 && targa.height > 0 &&
           !(targa.flags & INTERLEAVED);
}

// A fourth byte is taken as alpha whatever the flags say, since many writers leave them zero.
static void read_color(const Targa *targa, const uint8_t *in, uint32_t depth, uint8_t rgba[4]) {
    if (depth >= 24) {
        memcpy(rgba, (uint8_t[]){in[2], in[1], in[0], depth == 32 ? in[3] : 255}, 4);
        return;
    }
    uint32_t value = little_endian(in, 2);
    for (int c = 0; c < 3; c++) {
        rgba[c] = scale_to_byte(value >> (10 - 5 * c) & 31, 31);
    }
    rgba[3] = depth == 16 && (targa->flags & ALPHA_BITS) && !(value >> 15) ? 0 : 255;
}

static bool read_pixel(const Targa *targa, Unread *input, uint8_t rgba[4], Error *error) {
    const uint8_t *in = unread_take(input, bytes_for(targa->depth));
    if (!in) {
        return fail_cut_short(error, "TGA");
    }
    if (targa->kind == GREY) {
        memcpy(rgba, (uint8_t[]){in[0], in[0], in[0], targa->depth == 16 ? in[1] : 255}, 4);
    } else if (targa->kind == TRUE_COLOR) {
        read_color(targa, in, targa->depth, rgba);
    } else {
        uint32_t index = little_endian(in, bytes_for(targa->depth)) - targa->first_color;
        if (index >= targa->colors) {
            return fail_damaged(error, "TGA", "a pixel's colour is not in its palette");
        }
        read_color(targa, targa->map + index * bytes_for(targa->color_depth), targa->color_depth,
                   rgba);
    }
    return true;
}

// A packet may go on into the next row.
static bool read_pixels(const Targa *targa, Unread input, Pixels *pixels, Error *error) {
    size_t left_in_packet = targa->has_runs ? 0 : SIZE_MAX;
    bool is_run = false;
    uint8_t rgba[4] = {0};
    for (size_t y = 0; y < targa->height; y++) {
        size_t row = targa->flags & FROM_TOP ? y : targa->height - 1 - y;
        for (size_t x = 0; x < targa->width; x++, left_in_packet--) {
            bool starts_packet = left_in_packet == 0;
            if (starts_packet) {
                const uint8_t *packet = unread_take(&input, 1);
                if (!packet) {
                    return fail_cut_short(error, "TGA");
                }
                is_run = *packet >= LONGEST_RUN;
                left_in_packet = *packet % LONGEST_RUN + 1;
            }
            if ((starts_packet || !is_run) && !read_pixel(targa, &input, rgba, error)) {
                return false;
            }
            size_t column = targa->flags & FROM_RIGHT ? targa->width - 1 - x : x;
            memcpy(pixels->rgba + (row * targa->width + column) * 4, rgba, 4);
        }
    }
    return true;
}

bool decode_tga(const uint8_t *data, size_t size, Pixels *pixels, Error *error) {
    Targa targa = read_header(data);
    if (!decode_check_size(targa.width, targa.height, error)) {
        return false;
    }
    Unread input = {data, size};
    if (unread_take(&input, HEADER_SIZE + targa.id_size)) {
        targa.map =
            unread_take(&input, targa.has_map * targa.colors * bytes_for(targa.color_depth));
    }
    size_t fewest_stored = (size_t)targa.width * targa.height / (targa.has_runs ? LONGEST_RUN : 1);
    if (!targa.map || input.left < fewest_stored * bytes_for(targa.depth)) {
        return fail_cut_short(error, "TGA");
    }
    if (!decode_allocate(pixels, targa.width, targa.height, error) ||
        !read_pixels(&targa, input, pixels, error)) {
        return false;
    }
    decode_drop_empty_alpha(pixels);
    return true;
}
