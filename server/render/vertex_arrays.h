// How vertex.glsl reads each format of vertex, and the instances.
#pragma once

#include <epoxy/gl.h>

#include "geometry/packed_mesh.h"

typedef struct {
    GLuint of_format[VERTEX_FORMAT_COUNT];
} VertexArrays;

VertexArrays vertex_arrays_new(void);
void vertex_arrays_clear(VertexArrays *arrays);

// `meshes` holds both vertices and indices.
void vertex_arrays_bind(const VertexArrays *arrays, VertexFormat format, GLuint meshes,
                        GLuint instances);

// Otherwise an array would keep a deleted buffer alive, under a name that may be used again.
void vertex_arrays_unbind(const VertexArrays *arrays);
