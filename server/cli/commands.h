// The subcommands. Each is given the arguments from its own name on, and returns the exit code.
#pragma once

#include <glib.h>

#include "base/error.h"

enum { EXIT_USAGE = 2 };

int command_serve(int argc, char **argv);
int command_backup(int argc, char **argv);

#define DATA_OPTION(folder)                                                                        \
    {                                                                                              \
        "data", 0, 0, G_OPTION_ARG_FILENAME, (folder),                                             \
            "The data folder (~/.local/share/diorama, or in $XDG_DATA_HOME)", "DIR"                \
    }

// Fills in the default, if that option was not given.
bool choose_data_folder(char **folder, Error *error);
