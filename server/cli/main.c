#include <glib.h>
#include <locale.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/commands.h"
#include "rpc/server.h"

static const struct {
    const char *name;
    const char *summary;
    int (*run)(int argc, char **argv);
} COMMANDS[] = {
    {"serve", "Serve scenes, and the web client", command_serve},
    {"backup", "Copy a data folder, even one that is being served", command_backup},
};

bool choose_data_folder(char **folder, Error *error) {
    *folder = *folder ? *folder : g_build_filename(g_get_user_data_dir(), "diorama", NULL);
    return **folder || fail(error, ERROR_INVALID, "--data is empty");
}

static void print_usage(FILE *stream) {
    fputs("Diorama renders shared 3D scenes for remote clients.\n\n"
          "Usage:\n  diorama COMMAND [OPTION...]\n  diorama --version\n\nCommands:\n",
          stream);
    for (size_t i = 0; i < G_N_ELEMENTS(COMMANDS); i++) {
        fprintf(stream, "  %-10s %s\n", COMMANDS[i].name, COMMANDS[i].summary);
    }
    fputs("\n'diorama COMMAND --help' lists a command's options.\n", stream);
}

// A software driver frees megabytes after every frame. By default they would go back to the system,
// and be faulted in again for the next. The render thread gives them back when it is idle.
static void keep_freed_memory(void) {
    mallopt(M_MMAP_THRESHOLD, 8 * MIB);
    mallopt(M_TRIM_THRESHOLD, 64 * MIB);
}

int main(int argc, char **argv) {
    keep_freed_memory();
    // Arguments and help are UTF-8, while numbers are read and written alike in every locale.
    setlocale(LC_CTYPE, "C.UTF-8");
    if (argc < 2) {
        print_usage(stderr);
        return EXIT_USAGE;
    }
    if (g_strv_contains((const char *[]){"--help", "-h", "help", NULL}, argv[1])) {
        print_usage(stdout);
        return EXIT_SUCCESS;
    }
    if (g_str_equal(argv[1], "--version")) {
        puts("diorama " DIORAMA_VERSION);
        return EXIT_SUCCESS;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(COMMANDS); i++) {
        if (g_str_equal(argv[1], COMMANDS[i].name)) {
            return COMMANDS[i].run(argc - 1, argv + 1);
        }
    }
    fprintf(stderr, "diorama: there is no command '%s'; see 'diorama --help'\n", argv[1]);
    return EXIT_USAGE;
}
