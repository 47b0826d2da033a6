#include "formats/reader/openflight/texture.h"

#include "base/json_writer.h"
#include "image/image.h"

// Offsets in an .attr file.
enum {
    MAGNIFICATION_AT = 32,
    WRAP_AT = 36,
    WRAP_U_AT = 40,
    WRAP_V_AT = 44,
    ENVIRONMENT_AT = 60,
    INTENSITY_AS_ALPHA_AT = 64,
};
enum { SOFT_EDGE_TEXELS = 3, NEARLY_OPAQUE = 250 };
enum { FILTER_POINT = 0 };
enum { WRAP_REPEAT = 0, WRAP_CLAMP = 1, WRAP_MIRROR = 4 };
enum { ENVIRONMENT_MODULATE = 0, ENVIRONMENT_DECAL = 2, ENVIRONMENT_REPLACE = 3 };

static uint8_t alpha_at(const Pixels *pixels, int x, int y) {
    size_t row = CLAMP(y, 0, pixels->height - 1), column = CLAMP(x, 0, pixels->width - 1);
    return pixels->rgba[4 * (row * pixels->width + column) + 3];
}

static bool borders_hole(const Pixels *pixels, int x, int y) {
    for (int step = -SOFT_EDGE_TEXELS; step <= SOFT_EDGE_TEXELS; step++) {
        if (alpha_at(pixels, x + step, y) == 0 || alpha_at(pixels, x, y + step) == 0) {
            return true;
        }
    }
    return false;
}

// The triangles of a mesh are not sorted. So trees and fences hide each other correctly only as
// cut-outs, which suit an image whose few translucent texels just soften the edges of its holes.
static const char *alpha_mode_of(const Pixels *pixels) {
    size_t clear = 0, soft = 0;
    for (int y = 0; y < pixels->height; y++) {
        for (int x = 0; x < pixels->width; x++) {
            uint8_t alpha = alpha_at(pixels, x, y);
            bool is_soft = alpha > 0 && alpha < NEARLY_OPAQUE;
            if (is_soft && !borders_hole(pixels, x, y)) {
                return "blend";
            }
            clear += alpha == 0;
            soft += is_soft;
        }
    }
    return soft * 4 > clear ? "blend" : clear > 0 ? "mask" : NULL;
}

static FlightImage read_image(const SourceFile *file, Model *model) {
    Record bytes = record_of(file->bytes);
    Pixels pixels;
    Error error;
    if (!image_decode(bytes.data, bytes.size, &pixels, &error)) {
        model_warn(model, "the texture '%s' is left out: %s", file->name, error.message);
        return (FlightImage){0};
    }
    const char *alpha_mode = alpha_mode_of(&pixels);
    g_free(pixels.rgba);
    return (FlightImage){model_add_image(model, file->bytes, file->name), alpha_mode};
}

static FlightImage image_of(Flight *flight, const SourceFile *file) {
    if (!g_hash_table_contains(flight->images, file)) {
        FlightImage image = read_image(file, flight->model);
        g_hash_table_insert(flight->images, (void *)file, g_memdup2(&image, sizeof image));
    }
    return *(FlightImage *)g_hash_table_lookup(flight->images, file);
}

static void read_attributes(Flight *flight, const SourceFile *image, FlightTexture *texture) {
    g_autofree char *name = g_strconcat(image->path, ".attr", NULL);
    const SourceFile *file = source_find(flight->source, image, name, flight->model);
    texture->attributes = file ? record_of(file->bytes) : (Record){0};
    uint32_t environment = record_u32(texture->attributes, ENVIRONMENT_AT);
    texture->replaces_color = environment == ENVIRONMENT_REPLACE ||
                              (environment == ENVIRONMENT_DECAL && !texture->image.alpha_mode);
    if (environment != ENVIRONMENT_MODULATE && !texture->replaces_color) {
        model_warn(flight->model,
                   "the texture '%s' multiplies the colour, though its .attr file has it blended, "
                   "added or laid on top",
                   image->name);
    }
    if (record_u32(texture->attributes, INTENSITY_AS_ALPHA_AT) == 1) {
        model_warn(flight->model, "the intensity of the texture '%s' is not used as its alpha",
                   image->name);
    }
}

static FlightTexture *read_texture(const Scope *scope, const char *name) {
    Flight *flight = scope->flight;
    FlightTexture *texture = g_new0(FlightTexture, 1);
    const SourceFile *file =
        source_find(flight->source, scope->textures->file, name, flight->model);
    if (file) {
        texture->image = image_of(flight, file);
        read_attributes(flight, file, texture);
    } else {
        model_warn(flight->model, "the texture '%s' is not among the supplied files", name);
    }
    return texture;
}

const FlightTexture *flight_texture(const Scope *scope, unsigned index) {
    char *name = g_hash_table_lookup(scope->textures->textures, GUINT_TO_POINTER(index));
    if (!name) {
        model_warn(scope->flight->model, "the palette of '%s' lacks the texture %u",
                   scope->textures->file->name, index);
        return NULL;
    }
    FlightTexture *texture = g_hash_table_lookup(scope->flight->textures, name);
    if (!texture) {
        texture = read_texture(scope, name);
        g_hash_table_insert(scope->flight->textures, name, texture);
    }
    return texture->image.asset ? texture : NULL;
}

static void put_wrap(Record attributes, size_t offset, const char *key, GString *fields) {
    uint32_t wrap = record_u32(attributes, offset);
    if (wrap != WRAP_REPEAT && wrap != WRAP_CLAMP && wrap != WRAP_MIRROR) {
        wrap = record_u32(attributes, WRAP_AT);
    }
    if (wrap == WRAP_CLAMP || wrap == WRAP_MIRROR) {
        json_put_string(fields, key, wrap == WRAP_CLAMP ? "clamp" : "mirror");
    }
}

void flight_texture_put(const FlightTexture *texture, GString *fields) {
    Record attributes = texture->attributes;
    json_open_object(fields, "texture");
    json_put_string(fields, "asset", texture->image.asset);
    put_wrap(attributes, WRAP_U_AT, "wrap_u", fields);
    put_wrap(attributes, WRAP_V_AT, "wrap_v", fields);
    if (record_has(attributes, MAGNIFICATION_AT, 4) &&
        record_u32(attributes, MAGNIFICATION_AT) == FILTER_POINT) {
        json_put_string(fields, "filter", "nearest");
    }
    json_close_object(fields);
}
