#include "image/transcode.h"

#include <png.h>

#include "image/image.h"

// encode_png takes colours that are multiplied by alpha, which would lose those of clear texels.
static GBytes *write_png(const Pixels *pixels, Error *error) {
    png_image png = {.version = PNG_IMAGE_VERSION,
                     .width = (png_uint_32)pixels->width,
                     .height = (png_uint_32)pixels->height,
                     .format = PNG_FORMAT_RGBA};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(png);
    g_autofree void *file = g_try_malloc(size);
    if (!file || !png_image_write_to_memory(&png, file, &size, false, pixels->rgba, 0, NULL)) {
        error_set(error, ERROR_LIMIT, "no memory to turn a %d x %d image into a PNG", pixels->width,
                  pixels->height);
        return NULL;
    }
    return g_bytes_new_take(g_realloc(g_steal_pointer(&file), size), size);
}

GBytes *image_as_png_or_jpeg(GBytes *image, const char **media_type, Error *error) {
    size_t size = 0;
    const uint8_t *data = g_bytes_get_data(image, &size);
    bool is_jpeg = size >= 2 && data[0] == 0xFF && data[1] == 0xD8;
    *media_type = is_jpeg ? "image/jpeg" : "image/png";
    if (is_jpeg || png_sig_cmp(data, 0, size) == 0) {
        return g_bytes_ref(image);
    }
    Pixels pixels;
    if (!image_decode(data, size, &pixels, error)) {
        return NULL;
    }
    GBytes *png = write_png(&pixels, error);
    g_free(pixels.rgba);
    return png;
}
