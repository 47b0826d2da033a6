// BMP, TGA, Radiance HDR and WebP. The first three are written out here from their specifications.
#include <glib.h>
#include <string.h>
#include <webp/encode.h>

#include "unit.h"

#include "image/image.h"

#define BYTES(...)                                                                                 \
    (Bytes) {                                                                                      \
        (const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__})                     \
    }
#define U16(value) (uint8_t)(value), (uint8_t)((uint32_t)(value) >> 8)
#define U32(value) U16(value), U16((uint32_t)(value) >> 16)

// Blue, green and red, as BMP and TGA order them.
#define R 0, 0, 255
#define G 0, 255, 0
#define B 255, 0, 0
#define W 255, 255, 255
#define K 0, 0, 0

typedef struct {
    const uint8_t *data;
    size_t size;
} Bytes;

static GByteArray *append(GByteArray *file, Bytes bytes) {
    return g_byte_array_append(file, bytes.data, (guint)bytes.size);
}

static const uint8_t *color_of(char letter) {
    static const char LETTERS[] = "RGBWKrgh";
    static const uint8_t COLORS[][4] = {
        {255, 0, 0, 255}, {0, 255, 0, 255}, {0, 0, 255, 255}, {255, 255, 255, 255},
        {0, 0, 0, 255},   {255, 0, 0, 0},   {0, 255, 0, 128}, {188, 188, 188, 255},
    };
    return COLORS[strchr(LETTERS, letter) - LETTERS];
}

// A copy of just this size lets the sanitizers see any read past the end.
static bool decode(const uint8_t *data, size_t size, Pixels *pixels, Error *error) {
    g_autofree uint8_t *copy = g_memdup2(data, size);
    return image_decode(copy, size, pixels, error);
}

static void assert_damage_is_survived(GByteArray *file) {
    Pixels pixels;
    Error error;
    for (size_t size = 0; size < file->len; size++) {
        if (decode(file->data, size, &pixels, &error)) {
            fail_because("%zu of %u bytes decode", size, file->len);
        }
        assert_null(pixels.rgba);
        assert_non_null(
            strstr(error.message, image_is_known(file->data, size) ? "cut short" : IMAGE_UNKNOWN));
    }
    for (size_t bit = 0; bit < 8 * file->len; bit += 7) {
        file->data[bit / 8] ^= 1 << bit % 8;
        bool decoded = decode(file->data, file->len, &pixels, &error);
        assert_int_equal(decoded, pixels.rgba != NULL);
        g_free(pixels.rgba);
        file->data[bit / 8] ^= 1 << bit % 8;
    }
}

// `picture` has a letter for each pixel, and a space between rows. Takes the file.
static void assert_shows(GByteArray *file, const char *picture) {
    g_auto(GStrv) rows = g_strsplit(picture, " ", -1);
    Pixels pixels;
    Error error;
    if (!decode(file->data, file->len, &pixels, &error)) {
        fail_because("%s: %s", picture, error.message);
    }
    assert_int_equal(pixels.width, strlen(rows[0]));
    assert_int_equal(pixels.height, g_strv_length(rows));
    for (int i = 0; i < pixels.width * pixels.height; i++) {
        assert_memory_equal(pixels.rgba + 4 * i, color_of(rows[i / pixels.width][i % pixels.width]),
                            4);
    }
    g_free(pixels.rgba);
    assert_damage_is_survived(file);
    g_byte_array_unref(file);
}

static void assert_refused(GByteArray *file, ErrorKind kind, const char *words) {
    Pixels pixels;
    Error error;
    assert_false(decode(file->data, file->len, &pixels, &error));
    if (error.kind != kind || !strstr(error.message, words)) {
        fail_because("'%s' is not the refusal with '%s'", error.message, words);
    }
    g_byte_array_unref(file);
}

typedef struct {
    int width, height, depth, compression;
    Bytes more_header, table, pixels;
} Bmp;

static GByteArray *bmp(Bmp b) {
    size_t header = 40 + b.more_header.size, start = 14 + header + b.table.size;
    GByteArray *file = append(g_byte_array_new(),
                              BYTES('B', 'M', U32(start + b.pixels.size), U32(0), U32(start),
                                    U32(header), U32(b.width), U32(b.height), U16(1), U16(b.depth),
                                    U32(b.compression), U32(b.pixels.size), U32(0), U32(0),
                                    U32(b.depth <= 8 ? b.table.size / 4 : 0), U32(0)));
    return append(append(append(file, b.more_header), b.table), b.pixels);
}

static void bmp_rows_are_padded_and_go_either_way(void **state G_GNUC_UNUSED) {
    Bytes rows = BYTES(B, W, 0, 0, R, G, 0, 0);
    assert_shows(bmp((Bmp){2, 2, 24, .pixels = rows}), "RG BW");
    assert_shows(bmp((Bmp){2, -2, 24, .pixels = rows}), "BW RG");
    assert_shows(append(g_byte_array_new(), BYTES('B', 'M', U32(36), U32(0), U32(32), U32(12),
                                                  U16(3), U16(1), U16(1), U16(1), R, B, U32(0x60))),
                 "RBB");
}

static void bmp_palettes_have_any_depth(void **state G_GNUC_UNUSED) {
    Bytes palette = BYTES(R, 0, G, 0, B, 0);
    assert_shows(bmp((Bmp){9, 1, 1, .table = palette, BYTES(0xA1, 0x80, 0, 0)}), "GRGRRRRGG");
    assert_shows(bmp((Bmp){3, 1, 4, .table = palette, BYTES(0x21, 0, 0, 0)}), "BGR");
    assert_shows(bmp((Bmp){3, 1, 8, .table = palette, BYTES(1, 2, 200, 0)}), "GBK");
}

static void bmp_runs_repeat_jump_and_end(void **state G_GNUC_UNUSED) {
    Bytes palette = BYTES(K, 0, R, 0, G, 0, B, 0);
    Bytes of_8 = BYTES(2, 1, 0, 3, 2, 3, 2, 0, 0, 0, 1, 3, 0, 2, 2, 1, 1, 2, 0, 1);
    assert_shows(bmp((Bmp){5, 3, 8, 1, .table = palette, of_8}), "KKKGK BKKKK RRGBG");
    Bytes of_4 = BYTES(3, 0x12, 0, 5, 0x33, 0x21, 0x30, 0, 0, 0, 0, 1);
    assert_shows(bmp((Bmp){8, 1, 4, 2, .table = palette, of_4}), "RGRBBGRB");
}

static void bmp_bit_fields_place_the_channels(void **state G_GNUC_UNUSED) {
    assert_shows(bmp((Bmp){2, 1, 16, .pixels = BYTES(U16(0x7C00), U16(0x03E0))}), "RG");
    Bytes masks = BYTES(U32(0xF800), U32(0x07E0), U32(0x1F));
    assert_shows(bmp((Bmp){2, 1, 16, 3, .table = masks, BYTES(U16(0x07E0), U16(0x1F))}), "GB");
    Bytes abgr = BYTES(U32(0xFF000000), U32(0xFF0000), U32(0xFF00), U32(0xFF));
    assert_shows(bmp((Bmp){2, 1, 32, 3, abgr, .pixels = BYTES(0, R, 128, G)}), "rg");
}

typedef struct {
    uint8_t type, depth, flags;
    int width, height;
    Bytes pixels, map; // the map has 24 bits, and starts at 5
} Tga;

static GByteArray *tga(Tga t) {
    GByteArray *file = append(
        g_byte_array_new(), BYTES(2, t.map.size > 0, t.type, U16(5), U16(t.map.size / 3), 24,
                                  U32(0), U16(t.width), U16(t.height), t.depth, t.flags, 'i', 'd'));
    return append(append(file, t.map), t.pixels);
}

static void alpha_that_is_all_zero_is_opaque(void **state G_GNUC_UNUSED) {
    assert_shows(bmp((Bmp){2, 1, 32, .pixels = BYTES(R, 0, G, 0)}), "RG");
    assert_shows(bmp((Bmp){2, 1, 32, .pixels = BYTES(R, 0, G, 128)}), "rg");
    assert_shows(tga((Tga){2, 32, 8, 2, 1, BYTES(R, 0, G, 0)}), "RG");
    assert_shows(tga((Tga){2, 32, 8, 2, 1, BYTES(R, 0, G, 128)}), "rg");
}

static void tga_starts_in_any_corner(void **state G_GNUC_UNUSED) {
    static const char *const PICTURES[] = {"BW RG", "WB GR", "RG BW", "GR WB"};
    for (uint8_t corner = 0; corner < 4; corner++) {
        assert_shows(tga((Tga){2, 24, corner << 4, 2, 2, BYTES(R, G, B, W)}), PICTURES[corner]);
    }
}

static void tga_has_greys_palettes_and_runs(void **state G_GNUC_UNUSED) {
    assert_shows(tga((Tga){3, 8, 0, 3, 1, BYTES(0, 188, 255)}), "KhW");
    Bytes narrow = BYTES(U16(0x7C00), U16(0x801F));
    assert_shows(tga((Tga){2, 16, 0, 2, 1, narrow}), "RB");
    assert_shows(tga((Tga){2, 16, 1, 2, 1, narrow}), "rB");
    assert_shows(tga((Tga){1, 8, 0, 2, 1, BYTES(6, 5), BYTES(R, G)}), "GR");
    assert_shows(tga((Tga){10, 24, 0x20, 3, 2, BYTES(0x83, R, 1, G, B)}), "RRR RGB");
    assert_shows(tga((Tga){9, 8, 0, 3, 1, BYTES(0x81, 6, 0, 5), BYTES(R, G)}), "GGR");
    assert_refused(tga((Tga){1, 8, 0, 1, 1, BYTES(4), BYTES(R, G)}), ERROR_INVALID, "palette");
}

static GByteArray *hdr(const char *size, Bytes pixels) {
    g_autofree char *head = g_strdup_printf("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n%s\n", size);
    return append(append(g_byte_array_new(), (Bytes){(uint8_t *)head, strlen(head)}), pixels);
}

static void hdr_is_clamped_and_turned_upright(void **state G_GNUC_UNUSED) {
    // Red at 1, green at 1024, blue at 1, and grey at a half, which is 188 in sRGB.
    Bytes four = BYTES(128, 0, 0, 129, 0, 128, 0, 139, 0, 0, 128, 129, 128, 128, 128, 128);
    assert_shows(hdr("-Y 2 +X 2", four), "RG Bh");
    assert_shows(hdr("+Y 2 -X 2", four), "hB GR");
    assert_shows(hdr("+X 1 +Y 4", four), "h B G R");
}

static void hdr_has_two_kinds_of_run(void **state G_GNUC_UNUSED) {
    assert_shows(hdr("-Y 1 +X 8", BYTES(2, 2, 0, 8, 134, 128, 2, 0, 128, 134, 0, 130, 128, 136, 0,
                                        135, 129, 1, 0)),
                 "RRRRRRGK");
    assert_shows(hdr("-Y 1 +X 5", BYTES(128, 0, 0, 129, 1, 1, 1, 3, 0, 0, 128, 129)), "RRRRB");
    assert_refused(hdr("-Y 1 +X 8", BYTES(2, 2, 0, 8, 137, 1)), ERROR_INVALID, "does not fit");
}

static void hdr_gives_its_floats(void **state G_GNUC_UNUSED) {
    g_autoptr(GByteArray) file = hdr("+Y 2 +X 1", BYTES(128, 64, 0, 139, 192, 0, 1, 127));
    Radiance radiance;
    Error error;
    assert_true(image_decode_radiance(file->data, file->len, &radiance, &error));
    assert_true(radiance.width == 1 && radiance.height == 2);
    const float expected[] = {0.375F, 0, 1.0F / 512, 1024, 512, 0};
    assert_memory_equal(radiance.rgb, expected, sizeof expected);
    g_free(radiance.rgb);
    assert_false(image_decode_radiance(file->data, file->len - 1, &radiance, &error));
}

static void webp_keeps_its_alpha(void **state G_GNUC_UNUSED) {
    const uint8_t bgra[] = {R, 255, G, 128, B, 255, W, 255};
    uint8_t *encoded = NULL;
    size_t size = WebPEncodeLosslessBGRA(bgra, 2, 2, 8, &encoded);
    assert_shows(append(g_byte_array_new(), (Bytes){encoded, size}), "Rg BW");
    WebPFree(encoded);
}

static void sizes_are_checked_first(void **state G_GNUC_UNUSED) {
    Bytes few = BYTES(U32(0));
    assert_refused(bmp((Bmp){16385, 1, 24, .pixels = few}), ERROR_LIMIT, "16385 x 1");
    assert_refused(bmp((Bmp){1, INT32_MIN, 24, .pixels = few}), ERROR_LIMIT, "1 x 2147483648");
    assert_refused(bmp((Bmp){0, 1, 24, .pixels = few}), ERROR_INVALID, "no picture");
    assert_refused(bmp((Bmp){1, 1, 0, 5, .pixels = few}), ERROR_UNSUPPORTED, "compression 5");
    assert_refused(tga((Tga){2, 24, 0, 1, 65535, few}), ERROR_LIMIT, "1 x 65535");
    assert_refused(tga((Tga){10, 24, 0, 16384, 16384, few}), ERROR_INVALID, "cut short");
    assert_refused(hdr("-Y 1 +X 99999999999", few), ERROR_LIMIT, "the limit is 16384");
    assert_refused(hdr("-Y 1 +Y 1", few), ERROR_INVALID, "its size");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bmp_rows_are_padded_and_go_either_way),
        cmocka_unit_test(bmp_palettes_have_any_depth),
        cmocka_unit_test(bmp_runs_repeat_jump_and_end),
        cmocka_unit_test(bmp_bit_fields_place_the_channels),
        cmocka_unit_test(alpha_that_is_all_zero_is_opaque),
        cmocka_unit_test(tga_starts_in_any_corner),
        cmocka_unit_test(tga_has_greys_palettes_and_runs),
        cmocka_unit_test(hdr_is_clamped_and_turned_upright),
        cmocka_unit_test(hdr_has_two_kinds_of_run),
        cmocka_unit_test(hdr_gives_its_floats),
        cmocka_unit_test(webp_keeps_its_alpha),
        cmocka_unit_test(sizes_are_checked_first),
    };
    return cmocka_run_group_tests_name("decode", tests, NULL, NULL);
}
