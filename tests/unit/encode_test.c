// The encoders, against libpng's and TurboJPEG's own readers.

#include <png.h>
#include <string.h>
#include <turbojpeg.h>

#include "unit.h"

#include "image/encode.h"

static const atomic_bool CARRY_ON = false, CANCELLED = true;

#define WHOLE(pixels) (&(Inset){(pixels).width, (pixels).height, (pixels)})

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
    Pool *pool = *state;
    const int sizes[][2] = {{1, 1}, {17, 15}, {641, 363}, {8192, 17}, {3, 8192}, {3200, 160}};
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        Pixels pixels = noise(sizes[i][0], sizes[i][1]);
        g_autoptr(GBytes) file = encode_jpeg(WHOLE(pixels), 80, pool, LANE_FRAME, &(Error){0});
        g_autofree uint8_t *joined =
            read_jpeg(g_bytes_get_data(file, NULL), g_bytes_get_size(file), &pixels);
        g_autofree uint8_t *whole = through_one_jpeg(&pixels);
        assert_int_equal(memcmp(joined, whole, (size_t)pixels.width * pixels.height * 3), 0);
        g_free(pixels.rgba);
    }
}

static void an_opaque_png_is_exact_and_has_no_alpha(void **state) {
    Pool *pool = *state;
    Pixels pixels = noise(301, 77);
    g_autoptr(GBytes) file =
        encode_png(WHOLE(pixels), false, pool, LANE_FRAME, &CARRY_ON, &(Error){0});
    g_autofree uint8_t *rgb = read_png(file, &pixels, PNG_FORMAT_RGB);
    for (size_t i = 0; i < (size_t)pixels.width * pixels.height; i++) {
        assert_memory_equal(rgb + i * 3, pixels.rgba + i * 4, 3);
    }
    g_free(pixels.rgba);
}

static void a_transparent_png_is_divided_by_its_alpha(void **state) {
    Pool *pool = *state;
    uint8_t multiplied[][4] = {{0, 0, 0, 0}, {9, 99, 199, 255}, {10, 20, 51, 51}, {3, 1, 0, 2}};
    const uint8_t straight[][4] = {
        {0, 0, 0, 0}, {9, 99, 199, 255}, {50, 100, 255, 51}, {255, 128, 0, 2}};
    const Pixels pixels = {2, 2, (uint8_t *)multiplied};
    g_autoptr(GBytes) file =
        encode_png(WHOLE(pixels), true, pool, LANE_FRAME, &CARRY_ON, &(Error){0});
    g_autofree uint8_t *rgba = read_png(file, &pixels, PNG_FORMAT_RGBA);
    assert_memory_equal(rgba, straight, sizeof straight);
}

static void an_inset_is_encoded_as_the_whole_picture_is(void **state) {
    Pool *pool = *state;
    enum { WIDTH = 700, HEIGHT = 400 };
    const int places[][4] = {{33, 90, 500, 201}, {0, 130, WIDTH, 200}, {699, 0, 1, HEIGHT}};
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        const int *at = places[i];
        const Inset inset = {WIDTH, HEIGHT, noise(at[2], at[3]), at[0], at[1], {9, 99, 199, 255}};
        Pixels whole = noise(WIDTH, HEIGHT);
        for (int pixel = 0; pixel < WIDTH * HEIGHT; pixel++) {
            int x = pixel % WIDTH - at[0], y = pixel / WIDTH - at[1];
            bool inside = x >= 0 && x < at[2] && y >= 0 && y < at[3];
            memcpy(whole.rgba + pixel * 4,
                   inside ? inset.part.rgba + (y * at[2] + x) * 4 : inset.around, 4);
        }
        for (int jpeg = 0; jpeg <= 1; jpeg++) {
            GBytes *files[2];
            for (int k = 0; k < 2; k++) {
                const Inset *picture = k ? &inset : WHOLE(whole);
                files[k] =
                    jpeg ? encode_jpeg(picture, 80, pool, LANE_FRAME, &(Error){0})
                         : encode_png(picture, false, pool, LANE_FRAME, &CARRY_ON, &(Error){0});
            }
            assert_true(g_bytes_equal(files[0], files[1]));
            g_bytes_unref(files[0]);
            g_bytes_unref(files[1]);
        }
        g_free(whole.rgba);
        g_free(inset.part.rgba);
    }
}

static void a_cancelled_png_says_so(void **state) {
    Pool *pool = *state;
    Error error = {0};
    assert_null(encode_png(&(Inset){1, 1}, true, pool, LANE_FRAME, &CANCELLED, &error));
    assert_non_null(strstr(error.message, "cancelled"));
}

static int start_pool(void **state) {
    *state = pool_new();
    return 0;
}

static int stop_pool(void **state) {
    pool_free(*state);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(joined_strips_decode_as_one_whole_jpeg_does),
        cmocka_unit_test(an_opaque_png_is_exact_and_has_no_alpha),
        cmocka_unit_test(a_transparent_png_is_divided_by_its_alpha),
        cmocka_unit_test(an_inset_is_encoded_as_the_whole_picture_is),
        cmocka_unit_test(a_cancelled_png_says_so),
    };
    return cmocka_run_group_tests_name("encode", tests, start_pool, stop_pool);
}
