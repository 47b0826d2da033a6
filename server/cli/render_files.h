// The files that `diorama render` writes: their names and their formats.
#pragma once

#include "cli/local.h"
#include "cli/model_files.h"

typedef struct {
    char *path; // of -o
    bool is_series;

    // From destination_choose.
    unsigned products; // a bit for each
    const char *color_format;
} Destination;

// `outputs` is a list with commas.
bool destination_choose(Destination *destination, const char *outputs, Error *error);
// Whether it can be written, and is none of the model's own files.
bool destination_check(const Destination *destination, const ModelFiles *model, Error *error);

bool destination_has_ids(const Destination *destination);
// Asks scene.render for what it needs.
void destination_put_params(const Destination *destination, GString *params);

// `names` maps the ids of nodes to their names.
bool destination_write(const Destination *destination, int frame, const Reply *rendered,
                       GHashTable *names, Error *error);
