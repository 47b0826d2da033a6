// SGI images (.rgb, .rgba, .int, .inta and .bw), the usual textures of Inventor and OpenFlight.
#include <glib.h>

#include "image/decode.h"

#define SGI "SGI image"
enum { SGI_MAGIC = 474, SGI_HEAD = 512, LITERAL_RUN = 0x80 };

typedef struct {
    Unread file;
    size_t width, height, channels;
    size_t sample_size;
    bool has_runs;
} Layout;

static uint32_t big_endian(const uint8_t *bytes, size_t size) {
    uint32_t value = 0;
    for (size_t i = 0; i < size; i++) {
        value = value << 8 | bytes[i];
    }
    return value;
}

bool decode_is_sgi(const uint8_t *data, size_t size) {
    return size >= 2 && big_endian(data, 2) == SGI_MAGIC;
}

// NULL unless the file has them all.
static const uint8_t *bytes_at(const Layout *layout, size_t offset, size_t size) {
    Unread input = layout->file;
    return unread_take(&input, offset) ? unread_take(&input, size) : NULL;
}

// Both write every fourth byte of `into`, and take the high byte of a sample that has two.
static bool copy_row(const Layout *layout, size_t row, uint8_t *into) {
    size_t size = layout->width * layout->sample_size;
    const uint8_t *samples = bytes_at(layout, SGI_HEAD + row * size, size);
    for (size_t x = 0; samples && x < layout->width; x++) {
        into[4 * x] = samples[x * layout->sample_size];
    }
    return samples != NULL;
}

static bool expand_row(const Layout *layout, size_t row, uint8_t *into) {
    const uint8_t *start = bytes_at(layout, SGI_HEAD + 4 * row, 4);
    size_t step = layout->sample_size, at = start ? big_endian(start, 4) : 0;
    for (size_t x = 0; x < layout->width;) {
        const uint8_t *code = at >= SGI_HEAD ? bytes_at(layout, at + step - 1, 1) : NULL;
        size_t count = code ? *code % LITERAL_RUN : 0;
        if (count == 0 || count > layout->width - x) {
            return false;
        }
        size_t stride = *code & LITERAL_RUN ? step : 0, size = stride ? count * step : step;
        const uint8_t *samples = bytes_at(layout, at + step, size);
        if (!samples) {
            return false;
        }
        for (size_t i = 0; i < count; i++) {
            into[4 * x++] = samples[i * stride];
        }
        at += step + size;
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
    // Only now, so that a header that overstates the size costs no memory.
    for (size_t i = 0; layout->channels < 4 && i < layout->width * layout->height; i++) {
        if (layout->channels < 3) {
            rgba[4 * i + 1] = rgba[4 * i + 2] = rgba[4 * i];
        }
        if (layout->channels != 2) {
            rgba[4 * i + 3] = UINT8_MAX;
        }
    }
    return true;
}

bool decode_sgi(const uint8_t *data, size_t size, Pixels *pixels, Error *error) {
    if (size < SGI_HEAD) {
        return fail_cut_short(error, SGI);
    }
    size_t dimensions = big_endian(data + 4, 2);
    Layout layout = {
        {data, size},
        .width = big_endian(data + 6, 2),
        .height = dimensions > 1 ? big_endian(data + 8, 2) : 1,
        .channels = dimensions > 2 ? big_endian(data + 10, 2) : 1,
        .sample_size = data[3],
        .has_runs = data[2] == 1,
    };
    if (layout.width == 0 || layout.height == 0 || layout.channels == 0 || layout.sample_size < 1 ||
        layout.sample_size > 2) {
        return fail_damaged(error, SGI, "its header makes no sense");
    }
    if (!decode_allocate(pixels, layout.width, layout.height, error)) {
        return false;
    }
    return read_channels(&layout, pixels->rgba) ||
           fail_damaged(error, SGI, "a row is wrong or cut short");
}
