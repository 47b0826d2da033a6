#include "image/image.h"

#include <glib.h>
#include <png.h>
#include <string.h>
#include <turbojpeg.h>

#include "base/limits.h"
#include "image/decode.h"

static bool is_png(const uint8_t *data, size_t size) {
    return size >= 8 && png_sig_cmp(data, 0, 8) == 0;
}

static bool is_jpeg(const uint8_t *data, size_t size) {
    return size >= 3 && memcmp(data, "\xFF\xD8\xFF", 3) == 0;
}

bool decode_check_size(uint32_t width, uint32_t height, Error *error) {
    return (width <= LIMIT_IMAGE_SIDE && height <= LIMIT_IMAGE_SIDE) ||
           fail(error, ERROR_LIMIT, "the image is %u x %u, and the limit is %d a side", width,
                height, LIMIT_IMAGE_SIDE);
}

bool decode_allocate(Pixels *pixels, uint32_t width, uint32_t height, Error *error) {
    if (!decode_check_size(width, height, error)) {
        return false;
    }
    *pixels = (Pixels){(int)width, (int)height, g_try_malloc_n((size_t)width * height, 4)};
    return pixels->rgba || fail(error, ERROR_LIMIT, "no memory for a %u x %u image", width, height);
}

void decode_drop_empty_alpha(Pixels *pixels) {
    size_t size = (size_t)pixels->width * pixels->height * 4;
    for (size_t i = 3; i < size; i += 4) {
        if (pixels->rgba[i] != 0) {
            return;
        }
    }
    for (size_t i = 3; i < size; i += 4) {
        pixels->rgba[i] = 255;
    }
}

static void read_png_bytes(png_structp png, png_bytep into, size_t size) {
    const uint8_t *bytes = unread_take(png_get_io_ptr(png), size);
    if (!bytes) {
        png_error(png, "it is cut short");
    }
    memcpy(into, bytes, size);
}

static void stop_reading_png(png_structp png, png_const_charp problem) {
    error_set(png_get_error_ptr(png), ERROR_INVALID, "the PNG is damaged: %s", problem);
    png_longjmp(png, 1);
}

static void ignore_png_warning(png_structp png G_GNUC_UNUSED,
                               png_const_charp warning G_GNUC_UNUSED) {
}

// libpng's simplified interface would apply gamma chunks, which ruins normal and roughness maps.
static bool read_png(png_structp png, png_infop info, Pixels *pixels, Error *error) {
    if (setjmp(png_jmpbuf(png))) {
        return false;
    }
    png_read_info(png, info);
    if (!decode_allocate(pixels, png_get_image_width(png, info), png_get_image_height(png, info),
                         error)) {
        return false;
    }
    png_set_expand(png);
    png_set_scale_16(png);
    png_set_gray_to_rgb(png);
    png_set_add_alpha(png, 0xFF, PNG_FILLER_AFTER);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    for (int row = 0; row < passes * pixels->height; row++) {
        png_read_row(png, pixels->rgba + (size_t)(row % pixels->height) * pixels->width * 4, NULL);
    }
    return true;
}

static bool decode_png(const uint8_t *data, size_t size, Pixels *pixels, Error *error) {
    png_structp png =
        png_create_read_struct(PNG_LIBPNG_VER_STRING, error, stop_reading_png, ignore_png_warning);
    png_infop info = png_create_info_struct(png);
    Unread input = {data, size};
    png_set_read_fn(png, &input, read_png_bytes);
    bool ok = read_png(png, info, pixels, error);
    png_destroy_read_struct(&png, &info, NULL);
    return ok;
}

// Cameras and editors leave harmless oddities that libjpeg warns of; missing pixels are not one.
static bool jpeg_succeeded(tjhandle decoder, int status, Error *error) {
    const char *problem = tjGetErrorStr2(decoder);
    return status == 0 ||
           (tjGetErrorCode(decoder) == TJERR_WARNING && !strstr(problem, "remature end")) ||
           fail(error, ERROR_INVALID, "the JPEG is damaged: %s", problem);
}

static bool read_jpeg(tjhandle decoder, const uint8_t *data, size_t size, Pixels *pixels,
                      Error *error) {
    int width = 0, height = 0, subsampling = 0, color_space = 0;
    int status =
        tjDecompressHeader3(decoder, data, size, &width, &height, &subsampling, &color_space);
    if (!jpeg_succeeded(decoder, status, error)) {
        return false;
    }
    if (width < 1 || height < 1) {
        return fail(error, ERROR_INVALID, "the JPEG is damaged: it holds no picture");
    }
    if (!decode_allocate(pixels, (uint32_t)width, (uint32_t)height, error)) {
        return false;
    }
    // libjpeg warns of missing data, and then fills all the rest with grey. Huffman codes take at
    // least a bit for each block of 64 pixels, so a file that is shorter gets no such patience.
    bool is_short = size * 8 < (size_t)width * height / 64;
    status = tjDecompress2(decoder, data, size, pixels->rgba, width, 0, height, TJPF_RGBA,
                           TJFLAG_LIMITSCANS | (is_short ? TJFLAG_STOPONWARNING : 0));
    return status != 0 && is_short ? fail_cut_short(error, "JPEG")
                                   : jpeg_succeeded(decoder, status, error);
}

static bool decode_jpeg(const uint8_t *data, size_t size, Pixels *pixels, Error *error) {
    tjhandle decoder = tjInitDecompress();
    bool ok = read_jpeg(decoder, data, size, pixels, error);
    tjDestroy(decoder);
    return ok;
}

typedef struct {
    bool (*recognises)(const uint8_t *data, size_t size);
    bool (*decode)(const uint8_t *data, size_t size, Pixels *pixels, Error *error);
} Decoder;

static const Decoder *decoder_for(const uint8_t *data, size_t size) {
    static const Decoder DECODERS[] = {
        {is_png, decode_png},          {is_jpeg, decode_jpeg},      {decode_is_bmp, decode_bmp},
        {decode_is_webp, decode_webp}, {decode_is_hdr, decode_hdr}, {decode_is_sgi, decode_sgi},
        {decode_is_tga, decode_tga},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(DECODERS); i++) {
        if (DECODERS[i].recognises(data, size)) {
            return &DECODERS[i];
        }
    }
    return NULL;
}

bool image_is_known(const uint8_t *data, size_t size) {
    return decoder_for(data, size) != NULL;
}

bool image_decode(const uint8_t *data, size_t size, Pixels *pixels, Error *error) {
    *pixels = (Pixels){0};
    const Decoder *decoder = decoder_for(data, size);
    if (!decoder) {
        return fail(error, ERROR_UNSUPPORTED, IMAGE_UNKNOWN);
    }
    bool ok = decoder->decode(data, size, pixels, error);
    if (!ok) {
        g_clear_pointer(&pixels->rgba, g_free);
    }
    return ok;
}
