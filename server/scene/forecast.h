// Adds up the meshes that some changes would make, so that they are refused before any is made.
#pragma once

#include "scene/scene.h"

// A zeroed one is empty.
typedef struct {
    GHashTable *meshes; // for a Demand's key, its basis
    size_t bytes;
} Forecast;

// Whether the fields agree with each other, and their mesh fits the limits beside the earlier ones.
bool forecast_admit(Forecast *forecast, const FieldSet *fields, const Scene *scene, Error *error);

void forecast_clear(Forecast *forecast);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Forecast, forecast_clear)
