#include "formats/reader/openflight/sgi_image.h"

#include <string.h>

#include "base/limits.h"
#include "formats/reader/openflight/record.h"

enum { SGI_MAGIC = 474, SGI_HEAD = 512, LITERAL_RUN = 0x80 };

typedef struct {
    Record file;
    size_t width, height, channels;
    size_t sample_size;
    bool has_runs;
} Layout;

bool sgi_image_is_known(GBytes *bytes) {
    return record_u16(record_of(bytes), 0) == SGI_MAGIC;
}

// Both write every fourth byte of `into`, and take the high byte of a sample that has two.
static bool copy_row(const Layout *layout, size_t row, uint8_t *into) {
    size_t size = layout->width * layout->sample_size;
    Record samples = record_part(layout->file, SGI_HEAD + row * size, size);
    for (size_t x = 0; x < layout->width; x++) {
        into[4 * x] = record_u8(samples, x * layout->sample_size);
    }
    return samples.size > 0;
}

static bool expand_row(const Layout *layout, size_t row, uint8_t *into) {
    size_t step = layout->sample_size, at = record_u32(layout->file, SGI_HEAD + 4 * row);
    for (size_t x = 0; x < layout->width;) {
        uint8_t code = record_u8(layout->file, at + step - 1);
        size_t count = code % LITERAL_RUN, stride = code & LITERAL_RUN ? step : 0;
        Record samples = record_part(layout->file, at + step, stride ? count * step : step);
        if (at < SGI_HEAD || count == 0 || count > layout->width - x || samples.size == 0) {
            return false;
        }
        for (size_t i = 0; i < count; i++) {
            into[4 * x++] = samples.data[i * stride];
        }
        at += step + samples.size;
    }
    return true;
}

// The file has one channel after another, each from the bottom row up.
static bool read_channels(const Layout *layout, uint8_t *rgba) {
    for (size_t row = 0; row < layout->height * MIN(layout->channels, 4); row++) {
        size_t channel = row / layout->height, y = layout->height - 1 - row % layout->height;
        bool is_grey_alpha = layout->channels == 2 && channel == 1;
        uint8_t *into = rgba + 4 * y * layout->width + (is_grey_alpha ? 3 : channel);
        if (!(layout->has_runs ? expand_row : copy_row)(layout, row, into)) {
            return false;
        }
    }
    for (size_t i = 0; layout->channels < 3 && i < layout->width * layout->height; i++) {
        rgba[4 * i + 1] = rgba[4 * i + 2] = rgba[4 * i];
    }
    return true;
}

bool sgi_image_decode(GBytes *bytes, Pixels *pixels, Error *error) {
    Record file = record_of(bytes);
    size_t dimensions = record_u16(file, 4);
    Layout layout = {
        file,
        .width = record_u16(file, 6),
        .height = dimensions > 1 ? record_u16(file, 8) : 1,
        .channels = dimensions > 2 ? record_u16(file, 10) : 1,
        .sample_size = record_u8(file, 3),
        .has_runs = record_u8(file, 2) == 1,
    };
    if (layout.width == 0 || layout.height == 0 || layout.channels == 0 || layout.sample_size < 1 ||
        layout.sample_size > 2) {
        return fail(error, ERROR_INVALID, "the SGI image's header is damaged");
    }
    if (MAX(layout.width, layout.height) > LIMIT_IMAGE_SIDE) {
        return fail(error, ERROR_LIMIT, "the SGI image has a side of more than %d pixels",
                    LIMIT_IMAGE_SIDE);
    }
    size_t size = 4 * layout.width * layout.height;
    g_autofree uint8_t *rgba = g_try_malloc(size);
    if (!rgba) {
        return fail(error, ERROR_LIMIT, "there is no memory for the SGI image");
    }
    if (!read_channels(&layout, memset(rgba, UINT8_MAX, size))) {
        return fail(error, ERROR_INVALID, "the SGI image is damaged or cut short");
    }
    *pixels = (Pixels){(int)layout.width, (int)layout.height, g_steal_pointer(&rgba)};
    return true;
}
