// 3MF, with its materials and production extensions. assimp reads neither colour groups nor objects
// in other parts, which is how slicers save theirs, so it is read here.
#pragma once

#include <zip.h>

#include "base/list.h"
#include "formats/reader/model.h"
#include "formats/reader/placing.h"

#define NO_INDEX UINT32_MAX

typedef struct {
    float values[4]; // sRGB and alpha, or u and v
    const char *name;
} Property;

typedef enum { GROUP_MATERIALS, GROUP_COLORS, GROUP_UVS, GROUP_LAYERS, GROUP_TEXTURE } GroupKind;

// Any resource but an object.
typedef struct {
    GroupKind kind;
    LIST(Property) properties;
    uint32_t base;                // the texture of UVs, or the group that this one draws on
    LIST(uint32_t) base_indices;  // into that group
    size_t top_layer;             // of layers: the place of that group among them
    const char *path, *tiling[2]; // of a texture
    bool is_nearest;
} PropertyGroup;

typedef struct {
    uint32_t vertices[3];
    uint32_t group, properties[3]; // NO_INDEX if it has none
    uint32_t filament;             // that a slicer has painted it with, from 1; else 0
} Facet;

// A build item or a component.
typedef struct {
    const char *path; // NULL for the same part
    uint32_t object;
    Affine transform;
} ObjectUse;

typedef LIST(ObjectUse) ObjectUses;

typedef struct {
    uint32_t id;
    const char *name;
    uint32_t group, property; // for facets that have none
    LIST(float) positions;
    LIST(Facet) facets;
    ObjectUses components;

    bool is_open;           // it is being measured, so to meet it again is a cycle
    size_t occurrences;     // itself and all below it, once measured
    LIST(NodeRange) shapes; // of each of its volumes, once they are added
} PrintObject;

// One XML file of the package.
typedef struct {
    double meters_per_unit;
    GHashTable *objects, *groups; // by id
    ObjectUses build;
} ModelPart;

// What a slicer says of an object, or of one of its volumes. Strings may be NULL.
typedef struct {
    const char *name;
    uint32_t filament;                // from 1; 0 is that of what holds it
    const char *purpose;              // of a volume that is not printed, such as a modifier
    uint32_t id;                      // Bambu Studio's volumes are the objects of components
    uint32_t first_facet, last_facet; // and PrusaSlicer's are ranges of one mesh
} SlicerEntry;

typedef struct {
    SlicerEntry whole;
    LIST(SlicerEntry) volumes;
} SlicerObject;

typedef struct {
    Model *model;
    zip_t *archive;
    GStringChunk *strings;
    GHashTable *parts;          // by path
    GHashTable *slicer_objects; // by their ids in the part that holds the build
    LIST(Vec3) filaments;       // their colours
    const ModelPart *start;     // that holds the build
    bool has_facets;
} ThreeMf;

// Opens the file that a path names, in any letter case. NULL, with an error, if it cannot.
zip_file_t *threemf_open(const ThreeMf *package, const char *path, Error *error);
GBytes *threemf_extract(const ThreeMf *package, const char *path, Error *error);

// Reads "#RRGGBB" or "#RRGGBBAA".
bool threemf_parse_color(const char *text, float rgba[4]);

// Reads it on first use. The package owns it.
ModelPart *threemf_part(ThreeMf *package, const char *path, Error *error);
void threemf_part_free(void *data);

// Fills `slicer_objects` and `filaments` from the settings of PrusaSlicer, Bambu Studio and their
// kin.
void threemf_read_slicer_settings(ThreeMf *package);
void threemf_slicer_object_free(void *data);
// The filament that covers most of a painted facet, from its code. Clears `is_even` if not all.
uint32_t threemf_painted_filament(const char *code, size_t length, bool *is_even);
// Writes nothing if there is no such filament.
void threemf_put_filament(const ThreeMf *package, uint32_t filament, GString *fields);

// Adds a shape for each appearance among these facets of the object.
void threemf_add_shapes(const ThreeMf *package, const ModelPart *part, const PrintObject *object,
                        size_t first_facet, size_t end_facet, size_t parent);
