// The entries of an OpenFlight texture palette, and the .attr files beside their images.
#pragma once

#include "formats/reader/openflight/scope.h"

typedef struct {
    const char *asset;      // NULL if it could not be read
    const char *alpha_mode; // NULL if it is opaque
} FlightImage;

typedef struct {
    FlightImage image;
    Record attributes;   // empty if there is no .attr file
    bool replaces_color; // and the lighting too
} FlightTexture;

// Loads it on first use, for the Flight to own. NULL, with a warning, if it cannot be had.
const FlightTexture *flight_texture(const Scope *scope, unsigned index);

void flight_texture_put(const FlightTexture *texture, GString *fields);
