// The encoders, against libpng's and TurboJPEG's own readers.

#include <png.h>
#include <string.h>
#include <turbojpeg.h>

#include "unit.h"

#include "image/encode.h"

static const atomic_bool CARRY_ON = false, CANCELLED = true;

static Pixels noise(int width, int height) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    size_t size = (size_t)width * height * 4;
    Pixels pixels = {width, height, g_malloc(size)};
    for (size_t i = 0; i < size; i++) {
        pixels.rgba[i] = (uint8_t)g_rand_int(random);
    }
    return pixels;
}

// Fails on a warning too, such as one about a marker out of turn.
static uint8_t *read_jpeg(const uint8_t *file, size_t size, const Pixels *like) {
    tjhandle decoder = tjInitDecompress();
    int width = 0, height = 0;
    assert_int_equal(tjDecompressHeader(decoder, (uint8_t *)file, size, &width, &height), 0);
    assert_true(width == like->width && height == like->height);
    uint8_t *rgb = g_malloc((size_t)width * height * 3);
    assert_int_equal(tjDecompress2(decoder, file, size, rgb, width, 0, height, TJPF_RGB, 0), 0);
    tjDestroy(decoder);
    return rgb;
}

static uint8_t *through_one_jpeg(const Pixels *pixels) {
    uint8_t *file = NULL;
    unsigned long size = 0;
    tjhandle encoder = tjInitCompress();
    assert_int_equal(tjCompress2(encoder, pixels->rgba, pixels->width, 0, pixels->height, TJPF_RGBX,
                                 &file, &size, TJSAMP_420, 80, TJFLAG_FASTDCT),
                     0);
    tjDestroy(encoder);
    uint8_t *rgb = read_jpeg(file, size, pixels);
    tjFree(file);
    return rgb;
}

static uint8_t *read_png(GBytes *file, const Pixels *like, png_uint_32 format) {
    png_image image = {.version = PNG_IMAGE_VERSION};
    assert_true(png_image_begin_read_from_memory(&image, g_bytes_get_data(file, NULL),
                                                 g_bytes_get_size(file)));
    assert_true((int)image.width == like->width && (int)image.height == like->height);
    assert_int_equal(image.format, format);
    uint8_t *decoded = g_malloc(PNG_IMAGE_SIZE(image));
    assert_true(png_image_finish_read(&image, NULL, decoded, 0, NULL));
    return decoded;
}

static void joined_strips_decode_as_one_whole_jpeg_does(void **state) {
    (void)state;
    const int sizes[][2] = {{1, 1}, {17, 15}, {641, 363}, {8192, 17}, {3, 8192}, {3200, 160}};
    Pool *pool = pool_new();
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        Pixels pixels = noise(sizes[i][0], sizes[i][1]);
        g_autoptr(GBytes) file = encode_jpeg(&pixels, pool, LANE_FRAME, &(Error){0});
        g_autofree uint8_t *joined =
            read_jpeg(g_bytes_get_data(file, NULL), g_bytes_get_size(file), &pixels);
        g_autofree uint8_t *whole = through_one_jpeg(&pixels);
        assert_int_equal(memcmp(joined, whole, (size_t)pixels.width * pixels.height * 3), 0);
        g_free(pixels.rgba);
    }
    pool_free(pool);
}

static void an_opaque_png_is_exact_and_has_no_alpha(void **state) {
    (void)state;
    Pixels pixels = noise(301, 77);
    g_autoptr(GBytes) file = encode_png(&pixels, false, &CARRY_ON, &(Error){0});
    g_autofree uint8_t *rgb = read_png(file, &pixels, PNG_FORMAT_RGB);
    for (size_t i = 0; i < (size_t)pixels.width * pixels.height; i++) {
        assert_memory_equal(rgb + i * 3, pixels.rgba + i * 4, 3);
    }
    g_free(pixels.rgba);
}

static void a_transparent_png_is_divided_by_its_alpha(void **state) {
    (void)state;
    uint8_t multiplied[][4] = {{0, 0, 0, 0}, {9, 99, 199, 255}, {10, 20, 51, 51}, {3, 1, 0, 2}};
    const uint8_t straight[][4] = {
        {0, 0, 0, 0}, {9, 99, 199, 255}, {50, 100, 255, 51}, {255, 128, 0, 2}};
    const Pixels pixels = {2, 2, (uint8_t *)multiplied};
    g_autoptr(GBytes) file = encode_png(&pixels, true, &CARRY_ON, &(Error){0});
    g_autofree uint8_t *rgba = read_png(file, &pixels, PNG_FORMAT_RGBA);
    assert_memory_equal(rgba, straight, sizeof straight);
}

static void a_cancelled_png_says_so(void **state) {
    (void)state;
    Error error = {0};
    assert_null(encode_png(&(Pixels){1, 1, (uint8_t[4]){0}}, true, &CANCELLED, &error));
    assert_non_null(strstr(error.message, "cancelled"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(joined_strips_decode_as_one_whole_jpeg_does),
        cmocka_unit_test(an_opaque_png_is_exact_and_has_no_alpha),
        cmocka_unit_test(a_transparent_png_is_divided_by_its_alpha),
        cmocka_unit_test(a_cancelled_png_says_so),
    };
    return cmocka_run_group_tests_name("encode", tests, NULL, NULL);
}
