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
