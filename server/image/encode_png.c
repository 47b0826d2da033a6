#include <png.h>
#include <string.h>

#include "image/encode.h"

typedef struct {
    const Inset *picture;
    const atomic_bool *cancelled;
    uint8_t *straight_row; // NULL unless it is transparent
    uint8_t *row;
    uint8_t *file;
    size_t size, capacity;
} Writer;

static void append(png_structp png, png_bytep bytes, size_t size) {
    Writer *writer = png_get_io_ptr(png);
    if (writer->size + size > writer->capacity) {
        size_t capacity = MAX(writer->size + size, writer->capacity * 2);
        uint8_t *larger = g_try_realloc(writer->file, capacity);
        if (!larger) {
            png_error(png, "no memory; ask for a smaller picture");
        }
        writer->file = larger;
        writer->capacity = capacity;
    }
    memcpy(writer->file + writer->size, bytes, size);
    writer->size += size;
}

static void flush_nothing(png_structp png G_GNUC_UNUSED) {
}

static void stop_writing(png_structp png, png_const_charp problem) {
    error_set(png_get_error_ptr(png), ERROR_LIMIT, "cannot encode the PNG: %s", problem);
    png_longjmp(png, 1);
}

static const uint8_t *divide_by_alpha(uint8_t *into, const uint8_t *row, int width) {
    memcpy(into, row, (size_t)width * 4);
    for (uint8_t *pixel = into; pixel < into + (size_t)width * 4; pixel += 4) {
        unsigned alpha = pixel[3];
        for (int i = 0; alpha > 0 && alpha < UINT8_MAX && i < 3; i++) {
            pixel[i] = (uint8_t)MIN((pixel[i] * 255U + alpha / 2) / alpha, 255U);
        }
    }
    return into;
}

static bool write_png(png_structp png, png_infop info, Writer *writer) {
    if (setjmp(png_jmpbuf(png))) {
        return false;
    }
    const Inset *picture = writer->picture;
    png_set_write_fn(png, writer, append, flush_nothing);
    // Four times as quick as the defaults, for files a third larger.
    png_set_compression_level(png, 1);
    png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_SUB);
    png_set_IHDR(png, info, (png_uint_32)picture->width, (png_uint_32)picture->height, 8,
                 writer->straight_row ? PNG_COLOR_TYPE_RGBA : PNG_COLOR_TYPE_RGB,
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_BASE, PNG_FILTER_TYPE_BASE);
    png_write_info(png, info);
    if (!writer->straight_row) {
        png_set_filler(png, 0, PNG_FILLER_AFTER);
    }
    for (int y = 0; y < picture->height; y++) {
        if (*writer->cancelled) {
            png_error(png, "it was cancelled");
        }
        const uint8_t *row = inset_rows(picture, y, 1, &writer->row);
        png_write_row(png, writer->straight_row
                               ? divide_by_alpha(writer->straight_row, row, picture->width)
                               : row);
    }
    png_write_end(png, NULL);
    return true;
}

GBytes *encode_png(const Inset *picture, bool transparent, Pool *pool G_GNUC_UNUSED,
                   Lane lane G_GNUC_UNUSED, const atomic_bool *cancelled, Error *error) {
    g_autofree uint8_t *straight_row = transparent ? g_malloc_n((size_t)picture->width, 4) : NULL;
    Writer writer = {picture, cancelled, straight_row};
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, error, stop_writing, NULL);
    png_infop info = png_create_info_struct(png);
    bool ok = write_png(png, info, &writer);
    png_destroy_write_struct(&png, &info);
    g_free(writer.row);
    if (!ok) {
        g_free(writer.file);
        return NULL;
    }
    return g_bytes_new_take(g_realloc(writer.file, writer.size), writer.size);
}
