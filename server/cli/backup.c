#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/commands.h"
#include "store/store.h"

static bool parse(int argc, char **argv, char **data, char **destination, Error *error) {
    g_auto(GStrv) rest = NULL;
    const GOptionEntry entries[] = {
        DATA_OPTION(data),
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &rest, NULL, "DESTINATION"},
        {0},
    };
    g_set_prgname("diorama backup");
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_summary(context,
                                 "Copies one moment of a data folder to a new folder, which "
                                 "'diorama serve --data DESTINATION' can serve.");
    g_option_context_add_main_entries(context, entries, NULL);
    g_autoptr(GError) problem = NULL;
    if (!g_option_context_parse(context, &argc, &argv, &problem)) {
        return fail(error, ERROR_INVALID, "%s", problem->message);
    }
    if (!rest || g_strv_length(rest) != 1 || !*rest[0]) {
        return fail(error, ERROR_INVALID, "name one folder to copy to");
    }
    *destination = g_strdup(rest[0]);
    return choose_data_folder(data, error);
}

int command_backup(int argc, char **argv) {
    signal(SIGXFSZ, SIG_IGN);
    g_autofree char *data = NULL, *destination = NULL;
    Error error;
    if (!parse(argc, argv, &data, &destination, &error)) {
        fprintf(stderr, "diorama backup: %s\nSee 'diorama backup --help'.\n", error.message);
        return EXIT_USAGE;
    }
    if (!store_back_up(data, destination, &error)) {
        fprintf(stderr, "diorama backup: %s\n", error.message);
        return EXIT_FAILURE;
    }
    printf("copied %s to %s\n", data, destination);
    return EXIT_SUCCESS;
}
