// Turns materials into appearance fields.

#include <string.h>

#include "base/json_writer.h"
#include "formats/reader/gltf.h"
#include "image/color.h"

enum { NEAREST = 9728, LINEAR = 9729, CLAMP_TO_EDGE = 33071, MIRRORED_REPEAT = 33648 };

// Blending fades reflections too, so clear glass keeps some opacity or it would vanish.
#define GLASS_OPACITY 0.3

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

// A mesh has one set of UVs, and the first texture put decides which. False if it is left out.
static bool put_texture(Gltf *gltf, GltfMaterial *material, const char *key, Part use,
                        const char *strength_key) {
    if (!use.json || !part_require(use, "index")) {
        return false;
    }
    Part texture = part_follow(use, "index", TABLE_TEXTURES);
    Part image = part_follow(texture, "source", TABLE_IMAGES);
    Part transform = part_extension(use, "KHR_texture_transform");
    size_t uv_set = part_size(transform, "texCoord", part_size(use, "texCoord", 0));
    GString *fields = material->textures;
    if (!image.json) {
        model_warn(gltf->model, "textures that have no PNG or JPEG source are left out");
        return false;
    }
    if (fields->len > 0 && uv_set != material->uv_set) {
        model_warn(gltf->model, "%s is left out where it uses a second UV set (TEXCOORD_%zu)", key,
                   uv_set);
        return false;
    }
    const char *asset = gltf_image_asset(gltf, image);
    if (!asset) {
        return false;
    }
    material->uv_set = uv_set;
    json_open_object(fields, key);
    json_put_string(fields, "asset", asset);
    put_sampler(fields, part_follow(texture, "sampler", TABLE_SAMPLERS));
    put_uv_transform(fields, transform);
    if (strength_key && part_has(use, strength_key)) {
        json_put_number(fields, "strength", part_number(use, strength_key, 1));
    }
    json_close_object(fields);
    return true;
}

static void put_alpha(Gltf *gltf, Part part, double alpha, GString *fields) {
    const char *mode = part_string(part, "alphaMode", "OPAQUE");
    bool masked = strcmp(mode, "MASK") == 0, blended = strcmp(mode, "BLEND") == 0;
    double opacity = masked || blended ? CLAMP(alpha, 0, 1) : 1;
    Part transmission = part_extension(part, "KHR_materials_transmission");
    double transmitted = unit_number(transmission, "transmissionFactor", 0);
    if (transmitted > 0) {
        model_warn(gltf->model, "KHR_materials_transmission is approximated by an even opacity");
        opacity *= 1 - transmitted * (1 - GLASS_OPACITY);
        blended = true;
    }
    if (opacity < 1) {
        json_put_number(fields, "opacity", opacity);
    }
    if (blended) {
        json_put_string(fields, "alpha_mode", "blend");
    } else if (masked) {
        json_put_string(fields, "alpha_mode", "mask");
        json_put_number(fields, "alpha_cutoff", unit_number(part, "alphaCutoff", 0.5));
    }
}

static void put_emission(Gltf *gltf, Part part, GltfMaterial *material) {
    double factor[3] = {0};
    part_numbers(part, "emissiveFactor", factor, 3);
    if (factor[0] <= 0 && factor[1] <= 0 && factor[2] <= 0) {
        return;
    }
    // Without its texture the factor, usually white, would light up the whole surface.
    Part use = part_object(part, "emissiveTexture");
    if (use.json && !put_texture(gltf, material, "emissive_texture", use, NULL)) {
        return;
    }
    GString *fields = use.json ? material->textures : material->surface;
    gltf_put_color(fields, "emissive", factor);
    Part extension = part_extension(part, "KHR_materials_emissive_strength");
    double strength = part_number(extension, "emissiveStrength", 1);
    if (strength != 1) {
        json_put_number(fields, "emissive_strength", greater(strength, 0));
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
}

static void convert(Gltf *gltf, Part part, GltfMaterial *material) {
    *material = (GltfMaterial){g_string_new(NULL), g_string_new(NULL), g_string_new(NULL)};
    Part glossy = part_extension(part, "KHR_materials_pbrSpecularGlossiness");
    Part base = glossy.json ? glossy : part_object(part, "pbrMetallicRoughness");
    double color[4] = {1, 1, 1, 1};
    part_numbers(base, glossy.json ? "diffuseFactor" : "baseColorFactor", color, 4);
    gltf_put_color(material->color, "color", color);
    put_alpha(gltf, part, color[3], material->color);
    fields_put_material_name(material->color, part_string(part, "name", NULL));

    put_texture(gltf, material, "texture",
                part_object(base, glossy.json ? "diffuseTexture" : "baseColorTexture"), NULL);
    if (!part_flag(part, "doubleSided")) {
        json_put_string(material->surface, "cull", "back");
    }
    if (part_extension(part, "KHR_materials_unlit").json) {
        json_put_string(material->surface, "shading", "unlit");
    } else {
        put_lit_surface(gltf, part, glossy, material);
    }
}

const GltfMaterial *gltf_material(Gltf *gltf, Part material) {
    size_t index = material.json ? material.index : gltf->json.tables[TABLE_MATERIALS].count;
    if (!gltf->materials[index].color) {
        convert(gltf, material, &gltf->materials[index]);
    }
    return &gltf->materials[index];
}
