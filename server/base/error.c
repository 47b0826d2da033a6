#include "base/error.h"

#include <glib.h>

static const struct {
    const char *name;
    int code;
} KINDS[] = {
#define ERROR_ROW(constant, name, code) {name, code},
    ERROR_TABLE(ERROR_ROW)};

void error_set(Error *error, ErrorKind kind, const char *format, ...) {
    *error = (Error){.kind = kind};
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
}

void error_prefix(Error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *context = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *joined = g_strconcat(context, ": ", error->message, NULL);
    g_strlcpy(error->message, joined, sizeof error->message);
}

void error_set_field(Error *error, const char *field) {
    g_strlcpy(error->field, field, sizeof error->field);
}

const char *error_kind_name(ErrorKind kind) {
    return KINDS[kind].name;
}

int error_kind_code(ErrorKind kind) {
    return KINDS[kind].code;
}
