#include "resource/asset.h"

static void clear_asset(void *self) {
    Asset *asset = self;
    asset_content_clear(&asset->content);
    g_free(asset->decoded.rgba);
    pthread_mutex_destroy(&asset->lock);
}

static const ResourceKind ASSET = {sizeof(Asset), clear_asset};

AssetContent asset_inspect(const void *data, size_t size) {
    g_autoptr(GBytes) copy = g_bytes_new(data, size);
    return asset_inspect_bytes(copy);
}

AssetContent asset_inspect_bytes(GBytes *bytes) {
    size_t size = 0;
    const void *data = g_bytes_get_data(bytes, &size);
    AssetContent content = {.bytes = g_bytes_ref(bytes), .digest = digest_of(data, size)};
    // Decoding now lets an edit refuse a damaged texture at once. The pixels are not kept, since
    // they are many times larger and may never be drawn.
    Pixels pixels;
    Error problem;
    if (image_is_known(data, size)) {
        if (!image_decode(data, size, &pixels, &problem)) {
            content.image_problem = g_memdup2(&problem, sizeof problem);
        }
        g_free(pixels.rgba);
    }
    return content;
}

void asset_content_clear(AssetContent *content) {
    g_clear_pointer(&content->bytes, g_bytes_unref);
    g_clear_pointer(&content->image_problem, g_free);
}

Asset *asset_add(Resources *resources, AssetContent *content, Error *error) {
    size_t size = g_bytes_get_size(content->bytes);
    Asset *asset = asset_find(resources, &content->digest);
    if (asset || !resources_have_room(resources, size, error)) {
        asset_content_clear(content);
        return asset;
    }
    asset = resource_add(resources, &ASSET, &content->digest, sizeof(Digest));
    asset->content = *content;
    *content = (AssetContent){0};
    pthread_mutex_init(&asset->lock, NULL);
    resource_charge(asset, size);
    return asset;
}

Asset *asset_find(Resources *resources, const Digest *digest) {
    return resource_find(resources, &ASSET, digest, sizeof *digest);
}

bool asset_check_image(const Asset *asset, Error *error) {
    if (asset->content.image_problem) {
        *error = *asset->content.image_problem;
        return false;
    }
    size_t size = 0;
    const uint8_t *data = g_bytes_get_data(asset->content.bytes, &size);
    return image_is_known(data, size) || fail(error, ERROR_INVALID, "the asset is " IMAGE_UNKNOWN);
}

static void decode_once(Asset *asset) {
    size_t size = 0;
    const uint8_t *data = g_bytes_get_data(asset->content.bytes, &size);
    if (!asset->decoded.rgba) {
        image_decode(data, size, &asset->decoded, &(Error){0});
    }
}

void asset_prepare_pixels(Asset *asset) {
    pthread_mutex_lock(&asset->lock);
    decode_once(asset);
    pthread_mutex_unlock(&asset->lock);
}

Pixels asset_take_pixels(Asset *asset) {
    pthread_mutex_lock(&asset->lock);
    decode_once(asset);
    Pixels pixels = asset->decoded;
    asset->decoded = (Pixels){0};
    pthread_mutex_unlock(&asset->lock);
    return pixels;
}
