// What glTF cannot hold. Each kind of loss is one warning, which names a place where it happens.
#pragma once

#include "flat/record.h"

#define LOSS_TABLE(X)                                                                              \
    X(LOSS_BACKGROUND, "the background is left out")                                               \
    X(LOSS_AMBIENT, "ambient light is left out")                                                   \
    X(LOSS_ENVIRONMENT, "the environment is left out")                                             \
    X(LOSS_EXPOSURE, "the exposure is left out")                                                   \
    X(LOSS_UNITS, "lengths are written as they are, and glTF takes them as metres")                \
    X(LOSS_HIDDEN, "hidden nodes, and children that a switch passes over, are left out")           \
    X(LOSS_LEVELS, "levels of detail after the first are left out")                                \
    X(LOSS_PHONG, "phong shading is approximated by pbr")                                          \
    X(LOSS_STROKES, "line_width and point_size are left out")                                      \
    X(LOSS_FOG, "fog is left out")                                                                 \
    X(LOSS_BILLBOARD, "billboards no longer turn to the camera")                                   \
    X(LOSS_ON_TOP, "on_top is left out")                                                           \
    X(LOSS_SCOPE, "lights that shine on a part of the scene will shine on all of it")              \
    X(LOSS_SHADOWS, "shadows are left out")                                                        \
    X(LOSS_DECAY, "lights get a decay of 2, matched at one distance")                              \
    X(LOSS_INTRINSICS, "cameras with intrinsics become centred ones with square pixels")           \
    X(LOSS_ANCHOR, "the links of anchors are left out")                                            \
    X(LOSS_SOUND, "sounds are left out")                                                           \
    X(LOSS_TRACKS, "tracks on fields other than translation, rotation and scale are left out")     \
    X(LOSS_DEFORMATION, "skins and morph targets are baked in their present pose")                 \
    X(LOSS_SPEED, "animations whose speed is not above 0 will run forwards")                       \
    X(LOSS_TOGETHER, "animations that act together are separate, and a viewer may play only one")  \
    X(LOSS_MAGNITUDE, "nodes whose transforms multiply to over 10^18 are left out")

typedef enum {
#define LOSS_CONSTANT(constant, words) constant,
    LOSS_TABLE(LOSS_CONSTANT)
#undef LOSS_CONSTANT
        LOSS_COUNT
} Loss;

// A zeroed one is empty.
typedef struct {
    char *places[LOSS_COUNT];
} Losses;

// Keeps the first place of each kind.
void losses_add(Losses *losses, Loss loss, const char *place, ...) G_GNUC_PRINTF(3, 4);
void losses_clear(Losses *losses);

// Adds a new string for each.
void losses_report(const Losses *losses, GPtrArray *warnings);

// Main thread only. A part of a scene loses only its units.
void losses_of_root(Losses *losses, const FieldSet *root, bool whole_scene);
void losses_of_record(Losses *losses, const Record *record);
void losses_of_inactive(Losses *losses, const Record *record);
