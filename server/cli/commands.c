#include "cli/commands.h"

#include "cli/files.h"
#include "cli/terminal.h"
#include "cli/variables.h"
#include "formats/reader/text.h"

bool choose_data_folder(char **folder, Error *error) {
    *folder = *folder ? *folder : g_build_filename(g_get_user_data_dir(), "diorama", NULL);
    return **folder || fail(error, ERROR_INVALID, "--data is empty");
}

bool read_token_file(const char *path, char **token, Error *error) {
    if (!path) {
        return true;
    }
    if (*token) {
        return fail(error, ERROR_INVALID, "give --token or --token-file, not both");
    }
    g_autoptr(GBytes) file = file_read(path, error);
    if (!file) {
        error_prefix(error, "--token-file");
        return false;
    }
    g_autoptr(GBytes) text = text_decode(file);
    g_auto(TextLines) lines = text_lines(text);
    *token = text_next_line(&lines) ? g_strdup(lines.rest) : NULL;
    return (*token && g_utf8_validate(*token, -1, NULL) && !text_next_line(&lines)) ||
           fail(error, ERROR_INVALID, "--token-file: %s must hold one line of text, the token",
                path);
}

bool apply_limits(Limits *limits, char **assignments, Error *error) {
    bool ok = true;
    for (; ok && assignments && *assignments; assignments++) {
        ok = limits_set(limits, *assignments, error);
    }
    return ok;
}

// The same entries, with help that names their variables. `texts` comes to own that.
static GOptionEntry *name_variables(const GOptionEntry *entries, GPtrArray *texts) {
    GArray *named = g_array_new(true, true, sizeof(GOptionEntry));
    for (; entries->long_name; entries++) {
        GOptionEntry entry = *entries;
        g_autofree char *variable = variable_of(entry.long_name);
        entry.description = g_strconcat(entry.description, " [$", variable, "]", NULL);
        g_ptr_array_add(texts, (char *)entry.description);
        g_array_append_val(named, entry);
    }
    return (GOptionEntry *)(void *)g_array_free(named, false);
}

bool parse_options(const Usage *usage, int argc, char **argv, char ***operands, Error *error) {
    const GOptionEntry rest[] = {
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, operands, NULL, usage->operands},
        {0},
    };
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    g_autofree GOptionEntry *entries = name_variables(usage->entries, texts);
    g_auto(GStrv) typed = g_strdupv(argv);
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_summary(context, usage->summary);
    g_option_context_set_description(context, usage->details);
    g_option_context_add_main_entries(context, entries, NULL);
    g_option_context_add_main_entries(context, rest, NULL);
    g_autoptr(GError) problem = NULL;
    if (!g_option_context_parse(context, &argc, &argv, &problem)) {
        return fail(error, ERROR_INVALID, "%s", problem->message);
    }
    if (!variables_apply(entries, usage->rivals, typed, error)) {
        return false;
    }
    *operands = *operands ? *operands : g_new0(char *, 1);
    return g_strv_length(*operands) <= usage->most_operands ||
           fail(error, ERROR_INVALID, "unexpected argument '%s'",
                (*operands)[usage->most_operands]);
}

int command_fail(int status, const Error *error) {
    Error blamed = *error;
    variables_blame(&blamed, status != EXIT_USAGE);
    say("%s: %s", g_get_prgname(), blamed.message);
    if (status == EXIT_USAGE) {
        say("See '%s --help'.", g_get_prgname());
    }
    return status;
}
