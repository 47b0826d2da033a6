// Turns materials into appearance fields.

#include <string.h>

#include "base/json_writer.h"
#include "base/limits.h"
#include "formats/reader/gltf.h"
#include "image/color.h"

enum { NEAREST = 9728, LINEAR = 9729, CLAMP_TO_EDGE = 33071, MIRRORED_REPEAT = 33648 };

// Glass that is rougher than this would visibly blur what is behind it.
#define FROSTED 0.2

void gltf_put_color(GString *fields, const char *key, const double linear[3]) {
    double srgb[3];
    for (int i = 0; i < 3; i++) {
        srgb[i] = linear[i] >= 1 ? 1 : color_to_srgb(greater(linear[i], 0));
    }
    fields_put_color(fields, key, srgb);
}

static double unit_number(Part part, const char *key, double fallback) {
    return lesser(greater(part_number(part, key, fallback), 0), 1);
}

static void put_wrap(GString *fields, const char *key, size_t mode) {
    if (mode == CLAMP_TO_EDGE || mode == MIRRORED_REPEAT) {
        json_put_string(fields, key, mode == CLAMP_TO_EDGE ? "clamp" : "mirror");
    }
}

static void put_sampler(GString *fields, Part sampler) {
    put_wrap(fields, "wrap_u", part_size(sampler, "wrapS", 0));
    put_wrap(fields, "wrap_v", part_size(sampler, "wrapT", 0));
    if (part_size(sampler, "magFilter", LINEAR) == NEAREST) {
        json_put_string(fields, "filter", "nearest");
    }
    size_t minification = part_size(sampler, "minFilter", 0);
    if (minification == NEAREST || minification == LINEAR) {
        json_put_bool(fields, "mipmaps", false);
    }
}

static void put_uv_transform(GString *fields, Part transform) {
    double pair[2];
    if (part_numbers(transform, "offset", pair, 2)) {
        json_put_numbers(fields, "offset", pair, 2);
    }
    if (part_has(transform, "rotation")) {
        json_put_number(fields, "rotation", part_number(transform, "rotation", 0) / radians(1));
    }
    if (part_numbers(transform, "scale", pair, 2)) {
        json_put_numbers(fields, "scale", pair, 2);
    }
}

// NULL, with a warning, if none of its images can be used.
static const char *texture_asset(Gltf *gltf, Part texture) {
    Part webp = part_follow(part_extension(texture, "EXT_texture_webp"), "source", TABLE_IMAGES);
    Part plain = part_follow(texture, "source", TABLE_IMAGES);
    if (!webp.json && !plain.json) {
        model_warn(gltf->model, "textures that have no PNG, JPEG or WebP source are left out");
    }
    const char *asset = webp.json ? gltf_image_asset(gltf, webp) : NULL;
    return !asset && plain.json ? gltf_image_asset(gltf, plain) : asset;
}

// Which of a mesh's sets holds TEXCOORD_`number`: the one that does already, else the last that no
// texture uses. UV_SET_COUNT if there is none.
static size_t choose_uv_set(const GltfMaterial *material, size_t number) {
    size_t unused = UV_SET_COUNT;
    for (size_t set = 0; set < UV_SET_COUNT; set++) {
        if (material->uv_sets[set].number == number) {
            return set;
        }
        unused = material->uv_sets[set].textures->len == 0 ? set : unused;
    }
    return unused;
}

// Returns the fields that it went among, or NULL if it is left out.
static GString *put_texture(Gltf *gltf, GltfMaterial *material, const char *key, Part use,
                            const char *strength_key) {
    if (!use.json || !part_require(use, "index")) {
        return NULL;
    }
    Part texture = part_follow(use, "index", TABLE_TEXTURES);
    Part transform = part_extension(use, "KHR_texture_transform");
    size_t number = part_size(transform, "texCoord", part_size(use, "texCoord", 0));
    size_t set = choose_uv_set(material, number);
    if (set == UV_SET_COUNT) {
        model_warn(gltf->model, "%s is left out where it uses a third UV set (TEXCOORD_%zu)", key,
                   number);
        return NULL;
    }
    const char *asset = texture_asset(gltf, texture);
    if (!asset) {
        return NULL;
    }
    material->uv_sets[set].number = number;
    GString *fields = material->uv_sets[set].textures;
    json_open_object(fields, key);
    json_put_string(fields, "asset", asset);
    put_sampler(fields, part_follow(texture, "sampler", TABLE_SAMPLERS));
    put_uv_transform(fields, transform);
    if (strength_key && part_has(use, strength_key)) {
        json_put_number(fields, "strength", part_number(use, strength_key, 1));
    }
    if (set > 0) {
        json_put_number(fields, "uv_set", (double)set);
    }
    json_close_object(fields);
    return fields;
}

static void put_alpha(Part part, double alpha, GltfMaterial *material) {
    GString *fields = material->common;
    const char *mode = part_string(part, "alphaMode", "OPAQUE");
    bool masked = strcmp(mode, "MASK") == 0, blended = strcmp(mode, "BLEND") == 0;
    material->uses_alpha = masked || blended;
    double opacity = material->uses_alpha ? CLAMP(alpha, 0, 1) : 1;
    if (opacity < 1) {
        json_put_number(fields, "opacity", opacity);
    }
    if (blended) {
        json_put_string(fields, "alpha_mode", "blend");
    } else if (masked) {
        json_put_string(fields, "alpha_mode", "mask");
        json_put_number(fields, "alpha_cutoff", greater(part_number(part, "alphaCutoff", 0.5), 0));
    }
}

static double emissive_strength(Part part) {
    Part extension = part_extension(part, "KHR_materials_emissive_strength");
    return greater(part_number(extension, "emissiveStrength", 1), 0);
}

static void put_emission(Gltf *gltf, Part part, GltfMaterial *material) {
    double factor[3] = {0};
    part_numbers(part, "emissiveFactor", factor, 3);
    double peak = vec3_largest(vec3_from(factor));
    if (peak <= 0) {
        return;
    }
    // Without its texture the factor, usually white, would light up the whole surface.
    Part use = part_object(part, "emissiveTexture");
    GString *fields =
        use.json ? put_texture(gltf, material, "emissive_texture", use, NULL) : material->surface;
    if (!fields) {
        return;
    }
    // Before there was an extension for strength, exporters wrote factors above 1.
    double excess = greater(peak, 1);
    gltf_put_color(fields, "emissive", vec3_scale(vec3_from(factor), 1 / excess).at);
    double strength = excess * emissive_strength(part);
    if (strength != 1) {
        json_put_number(fields, "emissive_strength", lesser(strength, LIMIT_MAGNITUDE));
    }
}

static void leave_out(Gltf *gltf, Part extension, const char *key) {
    if (part_has(extension, key)) {
        model_warn(gltf->model, "%s is left out", key);
    }
}

static void put_clearcoat(Gltf *gltf, Part coat, GltfMaterial *material) {
    double strength = unit_number(coat, "clearcoatFactor", 0);
    if (strength > 0) {
        json_put_number(material->surface, "clearcoat", strength);
        json_put_number(material->surface, "clearcoat_roughness",
                        unit_number(coat, "clearcoatRoughnessFactor", 0));
        put_texture(gltf, material, "clearcoat_texture", part_object(coat, "clearcoatTexture"),
                    NULL);
        leave_out(gltf, coat, "clearcoatRoughnessTexture");
        leave_out(gltf, coat, "clearcoatNormalTexture");
    }
}

static void put_sheen(Gltf *gltf, Part sheen, GltfMaterial *material) {
    double color[3] = {0};
    part_numbers(sheen, "sheenColorFactor", color, 3);
    if (vec3_largest(vec3_from(color)) > 0) {
        gltf_put_color(material->surface, "sheen", color);
        json_put_number(material->surface, "sheen_roughness",
                        unit_number(sheen, "sheenRoughnessFactor", 0));
        put_texture(gltf, material, "sheen_texture", part_object(sheen, "sheenColorTexture"), NULL);
        leave_out(gltf, sheen, "sheenRoughnessTexture");
    }
}

static void put_transmission(Gltf *gltf, Part glass, Part pbr, GltfMaterial *material) {
    double share = unit_number(glass, "transmissionFactor", 0);
    if (share == 0) {
        return;
    }
    json_put_number(material->surface, "transmission", share);
    put_texture(gltf, material, "transmission_texture", part_object(glass, "transmissionTexture"),
                NULL);
    if (unit_number(pbr, "roughnessFactor", 1) > FROSTED) {
        model_warn(gltf->model,
                   "rough glass (KHR_materials_transmission) does not blur what is behind it");
    }
}

static void put_lit_surface(Gltf *gltf, Part part, Part glossy, GltfMaterial *material) {
    if (glossy.json) {
        model_warn(gltf->model, "KHR_materials_pbrSpecularGlossiness is approximated by its "
                                "diffuse colour and glossiness factor");
        bool varies = part_has(glossy, "specularGlossinessTexture");
        json_put_number(material->surface, "metallic", 0);
        json_put_number(material->surface, "roughness",
                        1 - unit_number(glossy, "glossinessFactor", 1) * (varies ? 0.5 : 1));
    } else {
        Part pbr = part_object(part, "pbrMetallicRoughness");
        json_put_number(material->surface, "metallic", unit_number(pbr, "metallicFactor", 1));
        json_put_number(material->surface, "roughness", unit_number(pbr, "roughnessFactor", 1));
        put_texture(gltf, material, "metallic_roughness_texture",
                    part_object(pbr, "metallicRoughnessTexture"), NULL);
    }
    put_texture(gltf, material, "normal_texture", part_object(part, "normalTexture"), "scale");
    put_emission(gltf, part, material);
    put_texture(gltf, material, "occlusion_texture", part_object(part, "occlusionTexture"),
                "strength");
    put_clearcoat(gltf, part_extension(part, "KHR_materials_clearcoat"), material);
    put_sheen(gltf, part_extension(part, "KHR_materials_sheen"), material);
    put_transmission(gltf, part_extension(part, "KHR_materials_transmission"),
                     part_object(part, "pbrMetallicRoughness"), material);
}

// The specification has points and lines show the sum of their colour and their glow.
static void add_even_glow(Part part, double color[3]) {
    double factor[3] = {0};
    part_numbers(part, "emissiveFactor", factor, 3);
    for (int i = 0; i < 3 && !part_has(part, "emissiveTexture"); i++) {
        color[i] += factor[i] * emissive_strength(part);
    }
}

static void convert(Gltf *gltf, Part part, GltfMaterial *material) {
    *material = (GltfMaterial){g_string_new(NULL),
                               g_string_new(NULL),
                               g_string_new(NULL),
                               {{0, g_string_new(NULL)}, {1, g_string_new(NULL)}}};
    Part glossy = part_extension(part, "KHR_materials_pbrSpecularGlossiness");
    Part base = glossy.json ? glossy : part_object(part, "pbrMetallicRoughness");
    double color[4] = {1, 1, 1, 1};
    part_numbers(base, glossy.json ? "diffuseFactor" : "baseColorFactor", color, 4);
    gltf_put_color(material->surface, "color", color);
    put_alpha(part, color[3], material);
    fields_put_material_name(material->common, part_string(part, "name", NULL));

    put_texture(gltf, material, "texture",
                part_object(base, glossy.json ? "diffuseTexture" : "baseColorTexture"), NULL);
    if (!part_flag(part, "doubleSided")) {
        json_put_string(material->surface, "cull", "back");
    }
    if (part_extension(part, "KHR_materials_unlit").json) {
        json_put_string(material->surface, "shading", "unlit");
    } else {
        put_lit_surface(gltf, part, glossy, material);
        add_even_glow(part, color);
    }
    gltf_put_color(material->stroke, "color", color);
}

void gltf_material_clear(GltfMaterial *material) {
    if (material->common) {
        g_string_free(material->common, true);
        g_string_free(material->surface, true);
        g_string_free(material->stroke, true);
        for (size_t set = 0; set < UV_SET_COUNT; set++) {
            g_string_free(material->uv_sets[set].textures, true);
        }
    }
}

const GltfMaterial *gltf_material(Gltf *gltf, Part material) {
    size_t index = material.json ? material.index : gltf->json.tables[TABLE_MATERIALS].count;
    if (!gltf->materials[index].common) {
        convert(gltf, material, &gltf->materials[index]);
    }
    return &gltf->materials[index];
}
