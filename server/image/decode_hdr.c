// Radiance pictures, whose pixels are three mantissas and an exponent that they share.
#include <glib.h>
#include <math.h>
#include <string.h>

#include "image/color.h"
#include "image/decode.h"

#define HDR "Radiance HDR"

enum { EXPONENT_BIAS = 128 + 8, RUN_FLAG = 128 };

// One of the two in a line such as "-Y 480 +X 640". X is to the right, and Y up.
typedef struct {
    bool is_y, is_reversed; // from our order, which is left to right and top down
    uint32_t size;
} Axis;

bool decode_is_hdr(const uint8_t *data, size_t size) {
    return (size >= 10 && memcmp(data, "#?RADIANCE", 10) == 0) ||
           (size >= 6 && memcmp(data, "#?RGBE", 6) == 0);
}

// Without the space around it. NULL if it has no end.
static char *take_line(Unread *input) {
    const uint8_t *end = memchr(input->next, '\n', input->left);
    size_t length = end ? (size_t)(end - input->next) : 0;
    return end ? g_strstrip(g_strndup((const char *)unread_take(input, length + 1), length)) : NULL;
}

static bool read_axis(char **text, Axis *axis) {
    const char *at = *text + strspn(*text, " ");
    if ((at[0] != '+' && at[0] != '-') || (at[1] != 'X' && at[1] != 'Y')) {
        return false;
    }
    uint64_t size = g_ascii_strtoull(at + 2, text, 10);
    *axis = (Axis){at[1] == 'Y', (at[0] == '+') == (at[1] == 'Y'), (uint32_t)MIN(size, UINT32_MAX)};
    return size > 0;
}

// The second axis runs along a scan line.
static bool read_header(Unread *input, Axis axes[2], Error *error) {
    for (bool has_ended = false; !has_ended;) {
        g_autofree char *line = take_line(input);
        if (line && g_str_has_prefix(line, "FORMAT=") && !strstr(line, "32-bit_rle_rgbe")) {
            return fail(error, ERROR_UNSUPPORTED, "a " HDR " must hold RGB, not XYZ or spectra");
        }
        has_ended = !line || !*line;
    }
    g_autofree char *line = take_line(input);
    if (!line) {
        return fail_cut_short(error, HDR);
    }
    char *next = line;
    return (read_axis(&next, &axes[0]) && read_axis(&next, &axes[1]) &&
            axes[0].is_y != axes[1].is_y) ||
           fail_damaged(error, HDR, "it does not give its size");
}

static bool fail_for_long_run(Error *error) {
    return fail_damaged(error, HDR, "a run does not fit its row");
}

// Each channel is coded by itself.
static bool read_channel_runs(Unread *input, uint8_t *line, size_t length, Error *error) {
    for (size_t channel = 0; channel < 4; channel++) {
        for (size_t x = 0; x < length;) {
            const uint8_t *code = unread_take(input, 1);
            bool is_run = code && *code > RUN_FLAG;
            const uint8_t *values = code ? unread_take(input, is_run ? 1 : *code) : NULL;
            if (!values) {
                return fail_cut_short(error, HDR);
            }
            size_t count = is_run ? *code - RUN_FLAG : *code;
            if (count > length - x) {
                return fail_for_long_run(error);
            }
            for (size_t i = 0; i < count; i++) {
                line[4 * x++ + channel] = values[is_run ? 0 : i];
            }
        }
    }
    return true;
}

// Whole pixels, where (1, 1, 1, N) repeats the last, and several of those are a count's bytes.
static bool read_pixel_runs(Unread *input, uint8_t *line, size_t length, Error *error) {
    for (size_t x = 0, shift = 0; x < length;) {
        const uint8_t *pixel = unread_take(input, 4);
        if (!pixel) {
            return fail_cut_short(error, HDR);
        }
        bool repeats = x > 0 && memcmp(pixel, "\1\1\1", 3) == 0;
        size_t count = repeats ? (size_t)pixel[3] << shift : 1;
        if (count > length - x) {
            return fail_for_long_run(error);
        }
        for (; count > 0; count--, x++) {
            memcpy(line + 4 * x, repeats ? line + 4 * (x - 1) : pixel, 4);
        }
        shift = repeats ? MIN(shift + 8, 16) : 0;
    }
    return true;
}

static bool read_line(Unread *input, uint8_t *line, size_t length, Error *error) {
    const uint8_t mark[4] = {2, 2, (uint8_t)(length >> 8), (uint8_t)length};
    if (input->left < sizeof mark || memcmp(input->next, mark, sizeof mark) != 0) {
        return read_pixel_runs(input, line, length, error);
    }
    unread_take(input, sizeof mark);
    return read_channel_runs(input, line, length, error);
}

// How many pixels from the top left this step along the axis lies.
static size_t offset_along(const Axis *axis, size_t step, size_t width) {
    return (axis->is_reversed ? axis->size - 1 - step : step) * (axis->is_y ? width : 1);
}

// Fills `pixels` with the file's own four bytes.
static bool read_rgbe(const uint8_t *data, size_t size, Pixels *pixels, Error *error) {
    Unread input = {data, size};
    Axis axes[2];
    if (!read_header(&input, axes, error)) {
        return false;
    }
    uint32_t width = axes[axes[0].is_y].size, height = axes[axes[1].is_y].size;
    if (!decode_check_size(width, height, error)) {
        return false;
    }
    if (input.left / 4 < axes[0].size) {
        return fail_cut_short(error, HDR);
    }
    g_autofree uint8_t *line = g_malloc_n(axes[1].size, 4);
    bool ok = decode_allocate(pixels, width, height, error);
    for (size_t i = 0; ok && i < axes[0].size; i++) {
        ok = read_line(&input, line, axes[1].size, error);
        uint8_t *start = pixels->rgba + 4 * offset_along(&axes[0], i, width);
        for (size_t j = 0; ok && j < axes[1].size; j++) {
            memcpy(start + 4 * offset_along(&axes[1], j, width), line + 4 * j, 4);
        }
    }
    return ok;
}

static float radiance_of(int mantissa, int exponent) {
    return exponent ? ldexpf((float)mantissa, exponent - EXPONENT_BIAS) : 0;
}

bool decode_hdr(const uint8_t *data, size_t size, Pixels *pixels, Error *error) {
    if (!read_rgbe(data, size, pixels, error)) {
        return false;
    }
    enum { PAIRS = 256 * 256 };
    g_autofree uint8_t *srgb = g_malloc(PAIRS);
    for (int pair = 0; pair < PAIRS; pair++) {
        float radiance = radiance_of(pair % 256, pair / 256);
        srgb[pair] = radiance < 1 ? (uint8_t)lround(255 * color_to_srgb(radiance)) : 255;
    }
    for (size_t i = 0; i < (size_t)pixels->width * pixels->height; i++) {
        uint8_t *pixel = pixels->rgba + 4 * i;
        const uint8_t *row = srgb + 256 * pixel[3];
        memcpy(pixel, (uint8_t[]){row[pixel[0]], row[pixel[1]], row[pixel[2]], 255}, 4);
    }
    return true;
}

bool image_decode_radiance(const uint8_t *data, size_t size, Radiance *radiance, Error *error) {
    *radiance = (Radiance){0};
    if (!decode_is_hdr(data, size)) {
        return fail(error, ERROR_UNSUPPORTED, "not a " HDR " image");
    }
    Pixels pixels = {0};
    bool ok = read_rgbe(data, size, &pixels, error);
    g_autofree uint8_t *rgbe = pixels.rgba;
    if (!ok) {
        return false;
    }
    size_t count = (size_t)pixels.width * pixels.height;
    float *rgb = g_try_malloc_n(count, 3 * sizeof *rgb);
    if (!rgb) {
        return fail(error, ERROR_LIMIT, "no memory for a %d x %d image", pixels.width,
                    pixels.height);
    }
    for (size_t i = 0; i < 3 * count; i++) {
        rgb[i] = radiance_of(rgbe[i / 3 * 4 + i % 3], rgbe[i / 3 * 4 + 3]);
    }
    *radiance = (Radiance){pixels.width, pixels.height, rgb};
    return true;
}
