// A C interface to Draco's decoder.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

G_BEGIN_DECLS

// A decoded mesh or point cloud.
typedef struct Draco Draco;

// NULL if the bytes do not decode, and then the caller frees `*reason`. That is NULL too if memory
// ran out.
Draco *draco_decode(const void *data, size_t size, char **reason);
void draco_free(Draco *draco);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Draco, draco_free)

size_t draco_vertex_count(const Draco *draco);

// The caller frees the results.

// Three for each triangle. NULL if there are none.
uint32_t *draco_indices(const Draco *draco, size_t *count);
// `width` numbers for each vertex; integers are scaled to 1 if `normalized`. NULL if there is no
// attribute of that id and width.
float *draco_attribute(Draco *draco, size_t id, size_t width, bool normalized);

G_END_DECLS
