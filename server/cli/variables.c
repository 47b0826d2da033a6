#include "cli/variables.h"

#include <string.h>

#define PREFIX "DIORAMA_"

char *variable_of(const char *flag) {
    g_autofree char *upper = g_ascii_strup(flag, -1);
    return g_strconcat(PREFIX, g_strdelimit(upper, "-", '_'), NULL);
}

// Flags that are not among the entries are passed over.
static bool parse(const GOptionEntry *entries, char **arguments, Error *error) {
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_ignore_unknown_options(context, true);
    g_option_context_add_main_entries(context, entries, NULL);
    g_auto(GStrv) copy = g_strdupv(arguments);
    g_autoptr(GError) problem = NULL;
    return g_option_context_parse_strv(context, &copy, &problem) ||
           fail(error, ERROR_INVALID, "%s", problem->message);
}

static bool is_given(GOptionEntry entry, char **argv) {
    g_auto(GStrv) values = NULL;
    gboolean is_on = false;
    bool is_switch = entry.arg == G_OPTION_ARG_NONE;
    entry.arg = is_switch ? G_OPTION_ARG_NONE : G_OPTION_ARG_FILENAME_ARRAY;
    entry.arg_data = is_switch ? (void *)&is_on : (void *)&values;
    parse((const GOptionEntry[]){entry, {0}}, argv, &(Error){0});
    return is_on || values;
}

static bool are_rivals(const char *const *rivals, const char *one, const char *other) {
    for (; rivals && *rivals; rivals++) {
        g_auto(GStrv) names = g_strsplit(*rivals, " ", -1);
        if (g_strv_contains((const char *const *)names, one) &&
            g_strv_contains((const char *const *)names, other)) {
            return true;
        }
    }
    return false;
}

static bool is_overruled(const GOptionEntry *entry, const GOptionEntry *entries,
                         const char *const *rivals, char **argv) {
    for (const GOptionEntry *other = entries; other->long_name; other++) {
        if ((other == entry || are_rivals(rivals, entry->long_name, other->long_name)) &&
            is_given(*other, argv)) {
            return true;
        }
    }
    return false;
}

static bool is_one_of(const char *words, const char *value) {
    g_autofree char *pattern = g_strdup_printf("^(%s)$", words);
    return g_regex_match_simple(pattern, value, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static bool says_nothing(const GOptionEntry *entry, const char *value) {
    // Kubernetes sets DIORAMA_PORT to tcp://HOST:PORT if there is a service of that name.
    return !*value || (g_str_equal(entry->long_name, "port") && is_one_of("tcp://.*", value)) ||
           (entry->arg == G_OPTION_ARG_NONE && is_one_of("0|false|no|off", value));
}

static bool apply(const GOptionEntry *entry, const char *value, Error *error) {
    if (entry->arg == G_OPTION_ARG_NONE) {
        *(gboolean *)entry->arg_data = true;
        return is_one_of("1|true|yes|on", value) ||
               fail(error, ERROR_INVALID, "--%s is turned on by 1 and off by 0, not '%s'",
                    entry->long_name, value);
    }
    if (entry->arg == G_OPTION_ARG_STRING_ARRAY) {
        // Each item starts with a name, so the commas in a list of numbers stay.
        *(char ***)entry->arg_data =
            g_regex_split_simple("[,\\s]+(?=[A-Za-z*])", value, G_REGEX_RAW, 0);
        return true;
    }
    g_autofree char *flag = g_strdup_printf("--%s=%s", entry->long_name, value);
    return parse((const GOptionEntry[]){*entry, {0}}, (char *[]){"", flag, NULL}, error);
}

bool variables_apply(const GOptionEntry *entries, const char *const *rivals, char **argv,
                     Error *error) {
    for (const GOptionEntry *entry = entries; entry->long_name; entry++) {
        g_autofree char *name = variable_of(entry->long_name);
        g_autofree char *value = g_strdup(g_getenv(name));
        if (!value || says_nothing(entry, g_strstrip(value)) ||
            is_overruled(entry, entries, rivals, argv)) {
            g_unsetenv(name);
        } else if (!apply(entry, value, error)) {
            return false;
        }
    }
    return true;
}

void variables_blame(Error *error, bool needs_dashes) {
    g_auto(GStrv) names = g_listenv();
    g_autoptr(GString) blame = g_string_new(NULL);
    for (char **name = names; *name; name++) {
        if (g_regex_match_simple("^" PREFIX "[A-Z_]+$", *name, G_REGEX_RAW, 0)) {
            g_autofree char *flag = g_strdelimit(g_strdup(*name + strlen(PREFIX)), "_", '-');
            g_autofree char *mention =
                g_strdup_printf("%s%s(?![\\w-])", needs_dashes ? "--" : "(--|(?<![\\w-]))", flag);
            if (g_regex_match_simple(mention, error->message, G_REGEX_CASELESS | G_REGEX_RAW, 0)) {
                g_string_append_printf(blame, "%s%s", blame->len > 0 ? " and " : "", *name);
            }
        }
    }
    if (blame->len > 0) {
        error_prefix(error, "with %s set", blame->str);
    }
}
