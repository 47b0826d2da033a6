// How vertex.glsl reads each format of vertex, and the instances.
#pragma once

#include <epoxy/gl.h>

#include "geometry/packed_mesh.h"

// A zeroed one is empty. Each array is made on first use.
typedef struct {
    GLuint of_format[VERTEX_FORMAT_COUNT];
} VertexArrays;

void vertex_arrays_clear(VertexArrays *arrays);

// `meshes` holds both vertices and indices.
void vertex_arrays_bind(VertexArrays *arrays, VertexFormat format, GLuint meshes, GLuint instances);

// Otherwise an array would keep a deleted buffer alive, under a name that may be used again.
void vertex_arrays_unbind(const VertexArrays *arrays);
