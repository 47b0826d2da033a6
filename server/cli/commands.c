#include "cli/commands.h"

#include "cli/terminal.h"

bool choose_data_folder(char **folder, Error *error) {
    *folder = *folder ? *folder : g_build_filename(g_get_user_data_dir(), "diorama", NULL);
    return **folder || fail(error, ERROR_INVALID, "--data is empty");
}

bool apply_limits(Limits *limits, char **assignments, Error *error) {
    bool ok = true;
    for (; ok && assignments && *assignments; assignments++) {
        ok = limits_set(limits, *assignments, error);
    }
    return ok;
}

bool parse_options(const Usage *usage, int argc, char **argv, char ***operands, Error *error) {
    const GOptionEntry rest[] = {
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, operands, NULL, usage->operands},
        {0},
    };
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_summary(context, usage->summary);
    g_option_context_set_description(context, usage->details);
    g_option_context_add_main_entries(context, usage->entries, NULL);
    g_option_context_add_main_entries(context, rest, NULL);
    g_autoptr(GError) problem = NULL;
    if (!g_option_context_parse(context, &argc, &argv, &problem)) {
        return fail(error, ERROR_INVALID, "%s", problem->message);
    }
    *operands = *operands ? *operands : g_new0(char *, 1);
    return g_strv_length(*operands) <= usage->most_operands ||
           fail(error, ERROR_INVALID, "unexpected argument '%s'",
                (*operands)[usage->most_operands]);
}

int command_fail(int status, const Error *error) {
    say("%s: %s", g_get_prgname(), error->message);
    if (status == EXIT_USAGE) {
        say("See '%s --help'.", g_get_prgname());
    }
    return status;
}
