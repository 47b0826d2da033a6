// Bytes, addressed by their hash.
#pragma once

#include "base/digest.h"
#include "image/image.h"
#include "resource/resource.h"

// What is slow to learn about new bytes, so that a worker can do it.
typedef struct {
    GBytes *bytes; // aligned for any type
    Digest digest;
    Error *image_problem; // why it cannot be a texture; NULL if it can
} AssetContent;

typedef struct {
    Resource resource;
    AssetContent content;
    pthread_mutex_t lock;
    Pixels decoded; // between asset_prepare_pixels and asset_take_pixels
} Asset;

// Safe on any thread. The first makes a copy; the second retains bytes that are aligned already.
AssetContent asset_inspect(const void *data, size_t size);
AssetContent asset_inspect_bytes(GBytes *bytes);
void asset_content_clear(AssetContent *content);

// These return a new reference, or NULL. `asset_add` takes over the content even if it fails.
Asset *asset_add(Resources *resources, AssetContent *content, Error *error);
Asset *asset_find(Resources *resources, const Digest *digest);

bool asset_check_image(const Asset *asset, Error *error);

// A worker decodes an image ahead of the render thread, which takes the pixels and frees them.
void asset_prepare_pixels(Asset *asset);
Pixels asset_take_pixels(Asset *asset);
