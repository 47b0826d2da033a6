#include "rpc/flaws.h"

static bool is_flawed(JsonText text) {
    return text.start && !json_check(&text, &(Error){0});
}

// Names the member whose value is flawed, and gives that value if the name is `deeper`.
static JsonText blame_member(JsonText object, const char *deeper, Error *error) {
    if (!json_is_object(object)) {
        return (JsonText){0};
    }
    for (JsonCursor member = json_cursor(object); json_next(&member) && !is_flawed(member.key);) {
        if (is_flawed(member.value)) {
            g_autofree char *name = json_read_string(member.key);
            error_set_field(error, name);
            return g_strcmp0(name, deeper) == 0 ? member.value : (JsonText){0};
        }
    }
    return (JsonText){0};
}

static JsonText blame_op(JsonText ops, Error *error) {
    if (!json_is_array(ops)) {
        return (JsonText){0};
    }
    JsonCursor op = json_cursor(ops);
    while (json_next(&op) && !is_flawed(op.value)) {
        error->op++;
    }
    error->has_op = true;
    return op.value;
}

bool flaws_check(JsonText request, Error *error) {
    if (json_check(&request, error)) {
        return true;
    }
    JsonText params = blame_member(request, "params", error);
    JsonText op = blame_op(blame_member(params, "ops", error), error);
    blame_member(blame_member(op, "fields", error), NULL, error);
    if (*error->field) {
        error_prefix(error, "%s", error->field);
    }
    return false;
}
