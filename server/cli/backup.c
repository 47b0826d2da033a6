#include <stdio.h>

#include "cli/commands.h"
#include "store/store.h"

static bool parse(int argc, char **argv, char **data, char **destination, Error *error) {
    g_auto(GStrv) rest = NULL;
    const Usage usage = {
        "DESTINATION",
        "Copies one moment of a data folder to a new folder, which 'diorama serve --data "
        "DESTINATION' can serve.",
        "Example:\n  diorama backup --data scenes /mnt/backups/monday",
        (const GOptionEntry[]){DATA_OPTION(data), {0}},
        SIZE_MAX,
    };
    if (!parse_options(&usage, argc, argv, &rest, error)) {
        return false;
    }
    if (g_strv_length(rest) != 1 || !*rest[0]) {
        return fail(error, ERROR_INVALID, "name one folder to copy to");
    }
    *destination = g_strdup(rest[0]);
    return choose_data_folder(data, error);
}

int command_backup(int argc, char **argv) {
    g_autofree char *data = NULL, *destination = NULL;
    Error error;
    if (!parse(argc, argv, &data, &destination, &error)) {
        return command_fail(EXIT_USAGE, &error);
    }
    if (!store_back_up(data, destination, &error)) {
        return command_fail(EXIT_FAILURE, &error);
    }
    printf("copied %s to %s\n", data, destination);
    return EXIT_SUCCESS;
}
