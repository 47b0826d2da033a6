// Brings a model that the command line names into a scene.
#pragma once

#include "cli/local.h"
#include "cli/model_files.h"
#include "resource/asset.h"

typedef struct {
    char *path;      // the operand
    char *main, *up; // may be NULL
} ModelFlags;

#define MODEL_OPTIONS(model)                                                                       \
    {"main",                                                                                       \
     0,                                                                                            \
     0,                                                                                            \
     G_OPTION_ARG_FILENAME,                                                                        \
     &(model)->main,                                                                               \
     "Which model, in a folder or a zip of several",                                               \
     "NAME"},                                                                                      \
    {                                                                                              \
        "up", 0, 0, G_OPTION_ARG_STRING, &(model)->up,                                             \
            "The model's up axis, y or z; its coordinates stay as they are", "AXIS"                \
    }

// Checks them, and puts the axis in lower case.
bool model_flags_check(ModelFlags *flags, Error *error);
void model_flags_clear(ModelFlags *flags);

// A model's files, held in a server's memory and not stored.
typedef struct {
    LIST(Asset *) assets;
    GString *files; // as scene.import takes them
    const char *main, *up;
    bool is_package;
} HeldModel;

// It borrows from both. Clear it even on failure, and before the server goes.
bool model_hold(HeldModel *held, Local *local, const ModelFiles *files, const ModelFlags *flags,
                Error *error);
void held_model_clear(HeldModel *held);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(HeldModel, held_model_clear)

// Gives a new scene the axis of --up, so that the model is not turned.
bool model_set_up_axis(Local *local, const HeldModel *held, const char *scene, Error *error);

// Replaces what an earlier one made, whose group is `id` or NULL, and prints any warnings. The
// caller owns the result of scene.import, which is NULL on failure.
cJSON *model_import(Local *local, const HeldModel *held, const char *scene, const char *id,
                    Error *error);
