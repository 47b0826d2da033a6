// Writes the appearance that a part of a shape has on one path as a material.
#include <string.h>

#include "formats/glb/writer.h"
#include "image/color.h"
#include "image/transcode.h"

enum { NEAREST = 9728, LINEAR, NEAREST_MIPMAP_LINEAR = 9986, LINEAR_MIPMAP_LINEAR };
enum { REPEAT = 10497, CLAMP_TO_EDGE = 33071, MIRRORED_REPEAT = 33648 };

typedef struct {
    Writer *writer;
    const Item *part;
    const Appearance *appearance;
    Shading shading; // that it is drawn with
    GString *out;
} Surface;

static size_t add_image(Writer *writer, const Asset *asset) {
    size_t known = GPOINTER_TO_SIZE(g_hash_table_lookup(writer->images, asset));
    GlbFile *file = &writer->file;
    if (known || file->failed) {
        return known - 1;
    }
    const char *media_type = NULL;
    g_autoptr(GBytes) bytes = image_as_png_or_jpeg(asset->content.bytes, &media_type, &file->error);
    if (!bytes) {
        file->failed = true;
        return GLB_NONE;
    }
    g_autoptr(GString) image = g_string_new("{");
    glb_put_index(image, "bufferView", glb_add_bytes(file, bytes));
    json_put_string(image, "mimeType", media_type);
    size_t number = glb_add(file, GLB_IMAGES, image);
    g_hash_table_insert(writer->images, (void *)asset, GSIZE_TO_POINTER(number + 1));
    return number;
}

static size_t add_sampler(GlbFile *file, const Sampling *sampling) {
    static const int WRAPS[WRAP_COUNT] = {REPEAT, CLAMP_TO_EDGE, MIRRORED_REPEAT};
    static const int FILTERS[FILTER_COUNT][2] = {{LINEAR, LINEAR_MIPMAP_LINEAR},
                                                 {NEAREST, NEAREST_MIPMAP_LINEAR}};
    g_autoptr(GString) sampler = g_string_new("{");
    json_put_number(sampler, "magFilter", FILTERS[sampling->filter][false]);
    json_put_number(sampler, "minFilter", FILTERS[sampling->filter][sampling->mipmaps != 0]);
    json_put_number(sampler, "wrapS", WRAPS[sampling->wrap_u]);
    json_put_number(sampler, "wrapT", WRAPS[sampling->wrap_v]);
    return glb_add(file, GLB_SAMPLERS, sampler);
}

static size_t add_texture(Writer *writer, const Texture *texture) {
    g_autoptr(GString) out = g_string_new("{");
    glb_put_index(out, "sampler", add_sampler(&writer->file, &texture->sampling));
    glb_put_index(out, "source", add_image(writer, texture->image));
    return glb_add(&writer->file, GLB_TEXTURES, out);
}

static void put_uv_transform(const Surface *surface, const Sampling *sampling) {
    if (sampling->offset[0] == 0 && sampling->offset[1] == 0 && sampling->rotation == 0 &&
        sampling->scale[0] == 1 && sampling->scale[1] == 1) {
        return;
    }
    glb_open_extension(&surface->writer->file, surface->out, GLB_TEXTURE_TRANSFORM);
    json_put_numbers(surface->out, "offset", sampling->offset, 2);
    json_put_number(surface->out, "rotation", radians(sampling->rotation));
    json_put_numbers(surface->out, "scale", sampling->scale, 2);
    glb_close_extension(surface->out);
}

static void put_texture(const Surface *surface, const char *key, TextureSlot slot) {
    const Texture *texture = surface->appearance->textures[slot];
    const Mesh *mesh = &surface->part->geometry->mesh;
    if (!texture || !(texture->sampling.uv_set ? mesh->uvs2 : mesh->uvs)) {
        return;
    }
    double strength = texture->sampling.strength;
    json_open_object(surface->out, key);
    glb_put_index(surface->out, "index", add_texture(surface->writer, texture));
    if (texture->sampling.uv_set && mesh->uvs) {
        glb_put_index(surface->out, "texCoord", 1);
    }
    if (slot == TEXTURE_NORMAL) {
        // Seen from behind, a bump is a dent.
        json_put_number(surface->out, "scale",
                        glb_is_inside_out(surface->part) ? -strength : strength);
    } else if (slot == TEXTURE_OCCLUSION) {
        json_put_number(surface->out, "strength", CLAMP(strength, 0, 1));
    }
    put_uv_transform(surface, &texture->sampling);
    json_close_object(surface->out);
}

// Gives a highlight about as wide: Blinn's exponent is 2 / alpha^2 - 2, and alpha is roughness^2.
static double phong_roughness(const Appearance *appearance) {
    bool shines = vec3_largest(vec3_from(appearance->specular)) > 0;
    return shines ? pow(2 / (appearance->shininess + 2), 0.25) : 1;
}

static void put_base(const Surface *surface, Tint tint) {
    const Appearance *appearance = surface->appearance;
    const float *color = surface->part->color;
    const double factor[] = {color[0] * tint.rgb[0], color[1] * tint.rgb[1], color[2] * tint.rgb[2],
                             color[3]};
    bool pbr = surface->shading == SHADING_PBR;
    json_open_object(surface->out, "pbrMetallicRoughness");
    json_put_numbers(surface->out, "baseColorFactor", factor, 4);
    put_texture(surface, "baseColorTexture", TEXTURE_COLOR);
    json_put_number(surface->out, "metallicFactor", pbr ? appearance->metallic : 0);
    json_put_number(surface->out, "roughnessFactor",
                    pbr                                 ? appearance->roughness
                    : surface->shading == SHADING_PHONG ? phong_roughness(appearance)
                                                        : 1);
    if (pbr) {
        put_texture(surface, "metallicRoughnessTexture", TEXTURE_METALLIC_ROUGHNESS);
    }
    json_close_object(surface->out);
}

static Vec3 linear_color(const double srgb[3]) {
    Vec3 color;
    for (int i = 0; i < 3; i++) {
        color.at[i] = lesser(1, color_to_linear(srgb[i]));
    }
    return color;
}

static bool glows(const Surface *surface) {
    return vec3_largest(vec3_from(surface->appearance->emissive)) > 0;
}

static void put_emission(const Surface *surface) {
    if (glows(surface)) {
        Vec3 glow = linear_color(surface->appearance->emissive);
        json_put_numbers(surface->out, "emissiveFactor", glow.at, 3);
        put_texture(surface, "emissiveTexture", TEXTURE_EMISSIVE);
    }
}

// Returns whether it is `wanted`.
static bool open_extension(const Surface *surface, GlbExtension extension, bool wanted) {
    if (wanted) {
        glb_open_one_extension(&surface->writer->file, surface->out, extension);
    }
    return wanted;
}

static bool reads(const Surface *surface, TextureSlot slot) {
    return appearance_reads(surface->appearance, surface->shading, slot);
}

static void put_each_extension(const Surface *surface) {
    const Appearance *appearance = surface->appearance;
    GString *out = surface->out;
    if (open_extension(surface, GLB_EMISSIVE_STRENGTH,
                       glows(surface) && appearance->emissive_strength != 1)) {
        json_put_number(out, "emissiveStrength", appearance->emissive_strength);
        json_close_object(out);
    }
    if (open_extension(surface, GLB_CLEARCOAT, reads(surface, TEXTURE_CLEARCOAT))) {
        json_put_number(out, "clearcoatFactor", appearance->clearcoat);
        json_put_number(out, "clearcoatRoughnessFactor", appearance->clearcoat_roughness);
        put_texture(surface, "clearcoatTexture", TEXTURE_CLEARCOAT);
        json_close_object(out);
    }
    if (open_extension(surface, GLB_SHEEN, reads(surface, TEXTURE_SHEEN))) {
        Vec3 color = linear_color(appearance->sheen);
        json_put_numbers(out, "sheenColorFactor", color.at, 3);
        json_put_number(out, "sheenRoughnessFactor", appearance->sheen_roughness);
        put_texture(surface, "sheenColorTexture", TEXTURE_SHEEN);
        json_close_object(out);
    }
    if (open_extension(surface, GLB_TRANSMISSION, reads(surface, TEXTURE_TRANSMISSION))) {
        json_put_number(out, "transmissionFactor", appearance->transmission);
        put_texture(surface, "transmissionTexture", TEXTURE_TRANSMISSION);
        json_close_object(out);
    }
}

static void put_extensions(const Surface *surface) {
    g_autoptr(GString) members = g_string_new(NULL);
    Surface inside = *surface;
    inside.out = members;
    put_each_extension(&inside);
    if (members->len > 0) {
        json_open_object(surface->out, "extensions");
        json_put_text(surface->out, NULL, (JsonText){members->str, members->len});
        json_close_object(surface->out);
    }
}

static void put_coverage(const Surface *surface) {
    const Item *part = surface->part;
    // Glass is drawn among the blended shapes, whatever its own mode.
    AlphaMode mode = appearance_alpha_mode(surface->appearance,
                                           part->color[3] < 1 || part->geometry->mesh.opacities);
    if (mode != ALPHA_OPAQUE) {
        json_put_string(surface->out, "alphaMode", mode == ALPHA_MASK ? "MASK" : "BLEND");
    }
    if (mode == ALPHA_MASK) {
        json_put_number(surface->out, "alphaCutoff", surface->appearance->alpha_cutoff);
    }
    if (part->cull == CULL_NONE) {
        json_put_bool(surface->out, "doubleSided", true);
    }
}

// The name that an import left in `meta`, or else the id of the material node.
static void put_name(GString *out, const FieldSet *fields) {
    const char *meta = field_value(fields, NODE_META)->text;
    JsonText name = meta ? json_member((JsonText){meta, strlen(meta)}, "material") : (JsonText){0};
    if (json_is_string(name)) {
        json_put_text(out, "name", name);
    } else {
        json_put_given_string(out, "name", field_value(fields, NODE_MATERIAL)->text);
    }
}

size_t glb_add_material(Writer *writer, const Stop *stop, const Item *part, Tint tint) {
    g_autoptr(GString) out = g_string_new("{");
    const Appearance *appearance = &part->material->appearance;
    bool faces = part->geometry->mesh.topology == TOPOLOGY_TRIANGLES;
    const Surface surface = {writer, part, appearance,
                             faces ? (Shading)appearance->shading : SHADING_UNLIT, out};
    if (!stop->item->next_part) {
        put_name(out, stop->fields);
    }
    put_base(&surface, tint);
    put_coverage(&surface);
    if (surface.shading == SHADING_UNLIT) {
        glb_open_extension(&writer->file, out, GLB_UNLIT);
        glb_close_extension(out);
    } else {
        put_texture(&surface, "normalTexture", TEXTURE_NORMAL);
        put_texture(&surface, "occlusionTexture", TEXTURE_OCCLUSION);
        put_emission(&surface);
        put_extensions(&surface);
    }
    return glb_add(&writer->file, GLB_MATERIALS, out);
}
