#include "resource/material.h"

#include <string.h>
#include <xxhash.h>

static void clear_texture(void *texture) {
    resource_release(((Texture *)texture)->image);
}

static const ResourceKind TEXTURE = {sizeof(Texture), clear_texture};

Texture *texture_get(Resources *resources, Asset *image, const Sampling *sampling) {
    const struct {
        Digest image;
        Sampling sampling;
    } key = {image->content.digest, *sampling};
    Texture *texture = resource_find(resources, &TEXTURE, &key, sizeof key);
    if (!texture) {
        texture = resource_add(resources, &TEXTURE, &key, sizeof key);
        texture->image = resource_retain(image);
        texture->sampling = *sampling;
    }
    return texture;
}

bool appearance_reads(const Appearance *appearance, Shading shading, TextureSlot slot) {
    const double *sheen = appearance->sheen;
    switch (slot) {
    case TEXTURE_COLOR:
        return true;
    case TEXTURE_METALLIC_ROUGHNESS:
        return shading == SHADING_PBR;
    case TEXTURE_CLEARCOAT:
        return shading == SHADING_PBR && appearance->clearcoat > 0;
    case TEXTURE_SHEEN:
        return shading == SHADING_PBR && sheen[0] + sheen[1] + sheen[2] > 0;
    case TEXTURE_TRANSMISSION:
        return shading == SHADING_PBR && appearance->transmission > 0;
    default:
        return shading != SHADING_UNLIT;
    }
}

bool appearance_transmits(const Appearance *appearance) {
    return appearance_reads(appearance, (Shading)appearance->shading, TEXTURE_TRANSMISSION);
}

AlphaMode appearance_alpha_mode(const Appearance *appearance, bool is_translucent) {
    return appearance->alpha_mode != AUTOMATIC ? (AlphaMode)appearance->alpha_mode
           : is_translucent                    ? ALPHA_BLEND
                                               : ALPHA_OPAQUE;
}

static void clear_material(void *material) {
    for (int slot = 0; slot < TEXTURE_SLOT_COUNT; slot++) {
        resource_release(((Material *)material)->appearance.textures[slot]);
    }
}

static const ResourceKind MATERIAL = {sizeof(Material), clear_material};

Material *material_get(Resources *resources, const Appearance *appearance) {
    Appearance key = *appearance;
    key.paint = (Paint){0};
    Material *material = resource_find(resources, &MATERIAL, &key, sizeof key);
    if (material) {
        return material;
    }
    material = resource_add(resources, &MATERIAL, &key, sizeof key);
    material->appearance = key;
    uint64_t seed = 0;
    for (int slot = 0; slot < TEXTURE_SLOT_COUNT; slot++) {
        const Texture *texture = resource_retain(g_steal_pointer(&key.textures[slot]));
        seed = seed * 31 + (texture ? texture->resource.hash : 0);
    }
    material->order = XXH3_64bits_withSeed(&key, sizeof key, seed);
    return material;
}
