#include "rpc/reply.h"

#include <string.h>

#include "base/json_writer.h"

GString *request_write(unsigned id, const char *method, const char *params) {
    GString *json = g_string_new("{\"jsonrpc\":\"2.0\"");
    json_put_number(json, "id", id);
    json_put_string(json, "method", method);
    json_put_text(json, "params", (JsonText){params, strlen(params)});
    json_close_object(json);
    return json;
}

static ErrorKind kind_of(double code) {
#define ERROR_CONSTANT(constant, name, number) constant,
    static const ErrorKind KINDS[] = {ERROR_TABLE(ERROR_CONSTANT)};
    for (size_t i = 0; i < G_N_ELEMENTS(KINDS); i++) {
        if (error_kind_code(KINDS[i]) == code) {
            return KINDS[i];
        }
    }
    return ERROR_INTERNAL;
}

static const char *text_of(const cJSON *object, const char *name) {
    const char *text = cJSON_GetStringValue(cJSON_GetObjectItem(object, name));
    return text ? text : "";
}

bool reply_read(const GString *reply, JsonText *result, Error *error) {
    JsonText text = {reply->str, reply->len};
    *result = json_is_object(text) ? json_member(text, "result") : (JsonText){0};
    if (result->start || json_is_array(text)) {
        return true;
    }
    g_autoptr(cJSON) problem = json_is_object(text) ? json_parse(json_member(text, "error")) : NULL;
    error_set(error, kind_of(cJSON_GetNumberValue(cJSON_GetObjectItem(problem, "code"))), "%s",
              text_of(problem, "message"));
    error_set_field(error, text_of(cJSON_GetObjectItem(problem, "data"), "field"));
    return false;
}
