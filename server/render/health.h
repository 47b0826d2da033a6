// How the device is doing.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
    OBJECT_BUFFER,
    OBJECT_TEXTURE,
    OBJECT_RENDERBUFFER,
    OBJECT_FRAMEBUFFER,
    OBJECT_VERTEX_ARRAY,
    OBJECT_SAMPLER,
    OBJECT_SHADER,
    OBJECT_PROGRAM,
    OBJECT_KIND_COUNT
} ObjectKind;

typedef struct {
    const char *problem; // a literal that says why rendering does not work now; NULL if it does
    size_t device_bytes; // of meshes, textures, framebuffers and readbacks, as they were asked for
    uint64_t evictions;  // of meshes and textures, to make room
    uint64_t resets;     // contexts that were lost
    size_t objects[OBJECT_KIND_COUNT]; // that the driver had, some seconds ago at most
} DeviceHealth;
