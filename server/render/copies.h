// The device's copies of meshes, images and environments. Each is made on first use, hangs from
// its resource's `on_device`, and lasts as long as the resource, unless room runs out.
#pragma once

#include "render/device_panorama.h"
#include "render/slabs.h"
#include "resource/environment.h"
#include "resource/geometry.h"
#include "resource/material.h"

typedef struct {
    Slabs slabs;
    GHashTable *all;
    size_t texture_bytes;
    size_t uploaded_bytes; // ever
    int64_t now;           // the owner sets it, and a copy that is used takes note of it
} Copies;

typedef struct {
    SlabPlace place;
    uint32_t first_index, base_vertex;
    uint32_t index_count, vertex_count;
} DeviceMesh;

Copies copies_new(void);
void copies_clear(Copies *copies, Resources *resources);

// After these two, living resources are copied anew when they are next drawn.
// Frees those that were last used before that time, and gives their number.
size_t copies_evict(Copies *copies, Resources *resources, int64_t before);
// Frees them all, and takes nothing back from the device.
void copies_abandon(Copies *copies, Resources *resources);

// Frees those whose resources have gone.
void copies_collect(Copies *copies, Resources *resources);

// A page of its detail, or with DETAIL_NONE the mesh itself.
const DeviceMesh *copies_mesh(Copies *copies, Geometry *geometry, uint32_t page, Error *error);
// A texture with mipmaps, or 0. An image that is used both as colour and as data is held twice,
// since the two are averaged differently.
GLuint copies_image(Copies *copies, Asset *image, bool srgb, Error *error);
// The environment must have been prepared.
const DevicePanorama *copies_panorama(Copies *copies, Environment *environment, Error *error);
