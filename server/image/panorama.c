#include "image/panorama.h"

#include <math.h>

#include "image/color.h"
#include "image/glow_tree.h"

enum { WIDEST_SHARP = 4096 };

// Of RGB9_E5: nine bits for each channel, and five for an exponent that they share.
enum { MANTISSA_BITS = 9, EXPONENT_BIAS = 15, BRIGHTEST_TEXEL = 1 << 15 };

static uint32_t pack(const float rgb[3]) {
    // The margin keeps a mantissa from rounding up to a tenth bit.
    float peak = MAX(rgb[0], MAX(rgb[1], rgb[2])) * (1 + 1.0F / (1 << MANTISSA_BITS));
    int exponent = 0;
    frexpf(MAX(peak, 0.5F / (1 << EXPONENT_BIAS)), &exponent);
    float factor = ldexpf(1, MANTISSA_BITS - exponent);
    uint32_t texel = (uint32_t)(exponent + EXPONENT_BIAS);
    for (int i = 2; i >= 0; i--) {
        texel = texel << MANTISSA_BITS | (uint32_t)lrintf(rgb[i] * factor);
    }
    return texel;
}

static size_t area_of(const Radiance *image) {
    return (size_t)image->width * (size_t)image->height;
}

// An image of another format is sRGB, and its alpha is ignored. `rgb` is NULL on failure.
static Radiance decode(GBytes *image) {
    size_t size = 0;
    const uint8_t *data = g_bytes_get_data(image, &size);
    Radiance radiance;
    Pixels pixels;
    Error error;
    if (image_decode_radiance(data, size, &radiance, &error) || error.kind != ERROR_UNSUPPORTED ||
        !image_decode(data, size, &pixels, &error)) {
        return radiance;
    }
    float linear[UINT8_MAX + 1];
    for (int level = 0; level <= UINT8_MAX; level++) {
        linear[level] = (float)color_to_linear((double)level / UINT8_MAX);
    }
    radiance = (Radiance){pixels.width, pixels.height};
    radiance.rgb = g_try_new(float, 3 * area_of(&radiance));
    for (size_t i = 0; radiance.rgb && i < 3 * area_of(&radiance); i++) {
        radiance.rgb[i] = linear[pixels.rgba[i / 3 * 4 + i % 3]];
    }
    g_free(pixels.rgba);
    return radiance;
}

// Makes the brightest value BRIGHTEST_TEXEL, and returns what undoes that.
static float normalise(Radiance *image) {
    float peak = 1e-20F;
    for (size_t i = 0; i < 3 * area_of(image); i++) {
        peak = MAX(peak, image->rgb[i]);
    }
    float factor = BRIGHTEST_TEXEL / peak;
    for (size_t i = 0; i < 3 * area_of(image); i++) {
        image->rgb[i] *= factor;
    }
    return peak / BRIGHTEST_TEXEL;
}

// Adds a row to one of another width. Both are measured in units of 1 / (their widths' product).
static void add_row(const float *from, int from_width, float *to, int to_width, float weight) {
    for (int source = 0, target = 0, at = 0; source < from_width;) {
        int source_end = (source + 1) * to_width, target_end = (target + 1) * from_width;
        int end = MIN(source_end, target_end);
        float share = weight * (float)(end - at) / (float)from_width;
        for (int i = 0; i < 3; i++) {
            to[3 * target + i] += share * from[3 * source + i];
        }
        at = end;
        source += end == source_end;
        target += end == target_end;
    }
}

// Each new pixel is the mean over its own part of the sphere, so no light is lost or made.
static Radiance resample(const Radiance *from, int width, int height) {
    Radiance to = {width, height, g_new0(float, 3 * (size_t)width * (size_t)height)};
    for (int y = 0; y < height; y++) {
        double top = cos(G_PI * y / height), bottom = cos(G_PI * (y + 1) / height);
        for (int row = y * from->height / height; row * height < (y + 1) * from->height; row++) {
            double overlap = fmin(top, cos(G_PI * row / from->height)) -
                             fmax(bottom, cos(G_PI * (row + 1) / from->height));
            add_row(from->rgb + 3 * (size_t)row * from->width, from->width,
                    to.rgb + 3 * (size_t)y * width, width, (float)(overlap / (top - bottom)));
        }
    }
    return to;
}

static void shrink(Radiance *image, int width, int height) {
    if (width < image->width || height < image->height) {
        Radiance smaller = resample(image, width, height);
        g_free(image->rgb);
        *image = smaller;
    }
}

// Leaves the image at one pixel.
static void add_sharp_levels(Panorama *panorama, Radiance *image) {
    for (;;) {
        uint32_t *texels = g_new(uint32_t, area_of(image));
        for (size_t i = 0; i < area_of(image); i++) {
            texels[i] = pack(image->rgb + 3 * i);
        }
        list_push(&panorama->sharp, (PanoramaLevel){image->width, image->height, texels});
        if (area_of(image) == 1) {
            return;
        }
        shrink(image, MAX(image->width / 2, 1), MAX(image->height / 2, 1));
    }
}

typedef float Row[PANORAMA_COLUMNS][3];

// A rough layer is worked out only at every `stride`th row and column, and filled in between.
typedef struct {
    const GlowTree *tree;
    float alpha;
    int stride;
    Row *rows;
} Layer;

static void blend(const float a[3], const float b[3], float share, float result[3]) {
    for (int i = 0; i < 3; i++) {
        result[i] = a[i] + (b[i] - a[i]) * share;
    }
}

static void filter_row(void *data, size_t index) {
    const Layer *layer = data;
    float v = (float)(index * layer->stride) / (PANORAMA_ROWS - 1);
    // Rows near a pole are short, and need fewer.
    float wanted = sinf((float)G_PI * v) * PANORAMA_COLUMNS / (float)layer->stride;
    int count = MIN((int)wanted + 16, PANORAMA_COLUMNS);
    Row found = {0};
    for (int i = 0; i < count; i++) {
        float u = (float)i / (float)count + 0.5F / PANORAMA_COLUMNS;
        glow_tree_reflect(layer->tree, u, v, layer->alpha, found[i]);
    }
    for (int x = 0; x < PANORAMA_COLUMNS; x++) {
        int before = x * count / PANORAMA_COLUMNS;
        float share = (float)(x * count % PANORAMA_COLUMNS) / PANORAMA_COLUMNS;
        blend(found[before], found[(before + 1) % count], share, layer->rows[index][x]);
    }
}

static void filter_layer(const GlowTree *tree, int number, uint32_t *texels, Pool *pool,
                         Lane lane) {
    static const int STRIDES[PANORAMA_LAYERS] = {1, 2, 2, 4, 4, 4, 4, 4, 4};
    int stride = STRIDES[number];
    size_t count = (PANORAMA_ROWS - 1) / stride + 1;
    g_autofree Row *rows = g_new(Row, count);
    float alpha = powf((float)(number + PANORAMA_FIRST_STEP) / PANORAMA_STEPS, 4);
    pool_for_each(pool, lane, count, filter_row, &(Layer){tree, alpha, stride, rows});
    for (int y = 0; y < PANORAMA_ROWS; y++) {
        for (int x = 0; x < PANORAMA_COLUMNS; x++) {
            float rgb[3];
            blend(rows[y / stride][x], rows[(y + stride - 1) / stride][x],
                  (float)(y % stride) / (float)stride, rgb);
            *texels++ = pack(rgb);
        }
    }
}

static uint32_t *filter(const Radiance *image, Pool *pool, Lane lane) {
    Radiance even = resample(image, GLOW_WIDTH, GLOW_HEIGHT);
    g_autofree GlowTree *tree = glow_tree_new(&even);
    g_free(even.rgb);
    uint32_t *texels = g_malloc(PANORAMA_BLURRED_BYTES);
    for (int i = 0; i < PANORAMA_LAYERS; i++) {
        filter_layer(tree, i, texels + (size_t)i * PANORAMA_ROWS * PANORAMA_COLUMNS, pool, lane);
    }
    return texels;
}

Panorama *panorama_new(GBytes *image, Pool *pool, Lane lane) {
    Radiance radiance = decode(image);
    if (!radiance.rgb) {
        return NULL;
    }
    shrink(&radiance, MIN(radiance.width, WIDEST_SHARP), MIN(radiance.height, WIDEST_SHARP / 2));
    Panorama *panorama = g_new0(Panorama, 1);
    panorama->scale = normalise(&radiance);
    panorama->blurred = filter(&radiance, pool, lane);
    add_sharp_levels(panorama, &radiance);
    g_free(radiance.rgb);
    return panorama;
}

void panorama_free(Panorama *panorama) {
    if (panorama) {
        LIST_EACH (level, &panorama->sharp) {
            g_free(level->texels);
        }
        list_free(&panorama->sharp);
        g_free(panorama->blurred);
        g_free(panorama);
    }
}
