// OpenFlight's vertices and colours, in each of the ways that they are stored.
#pragma once

#include "formats/reader/openflight/scope.h"

#define COLOR_WHITE VEC3(1, 1, 1)

typedef struct {
    Vec3 position; // in metres
    float normal[3], color[3];
    float uv[2]; // from the image's top left
    bool has_normal, has_color, has_uv;
} FlightVertex;

typedef LIST(FlightVertex) FlightVertices;

static inline void vec3_narrow(Vec3 from, float into[3]) {
    for (int axis = 0; axis < 3; axis++) {
        into[axis] = (float)from.at[axis];
    }
}

// `code` holds an index and an intensity. False, with `color` untouched, if the palette lacks it.
bool palette_color(const Scope *scope, uint32_t code, Vec3 *color);

// Appends those of a face or of light points. False if one is missing.
bool vertices_of_face(const Scope *scope, const Bead *bead, FlightVertices *vertices);

// Appends those that a mesh's primitive takes from its pool. False if one is missing.
bool vertices_of_primitive(const Scope *scope, Record pool, Record primitive,
                           FlightVertices *vertices);
