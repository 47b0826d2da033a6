// The OpenRPC document: the tables of methods, ops and node types, and protocol/schemas.json.
#include "base/embedded.h"
#include "rpc/method.h"
#include "wire/schema.h"

static void write_method(GString *out, const Method *method) {
    json_open_object(out, NULL);
    json_put_string(out, "name", method->name);
    json_put_string(out, "description", method->doc);
    json_put_string(out, "x-role", ROLE_NAMES[method->role]);
    json_put_string(out, "paramStructure", "by-name");
    json_open_array(out, "params");
    LIST_EACH (param, &method->params) {
        json_open_object(out, NULL);
        json_put_string(out, "name", (*param)->name);
        json_put_bool(out, "required", (*param)->required);
        schema_write_field(out, "schema", *param);
        json_close_object(out);
    }
    json_close_array(out);
    json_open_object(out, "result");
    json_put_string(out, "name", method->result);
    schema_write_ref(out, "schema", method->result);
    json_close_object(out);
    json_close_object(out);
}

static bool discover(Call *call, Error *error G_GNUC_UNUSED) {
    const EmbeddedFile *file = embedded_find("schemas.json");
    JsonText written = {file->data, file->size};
    GString *out = call->result;
    json_put_string(out, "openrpc", "1.2.6");
    json_open_object(out, "info");
    json_put_string(out, "title", "Diorama");
    json_put_string(out, "version", DIORAMA_VERSION);
    json_close_object(out);
    json_open_array(out, "methods");
    for (const Method *const *method = METHODS; *method; method++) {
        write_method(out, *method);
    }
    json_close_array(out);
    json_put_text(out, "x-notifications", json_member(written, "notifications"));
    json_open_object(out, "components");
    json_open_object(out, "schemas");
    for (JsonCursor schema = json_cursor(json_member(written, "schemas")); json_next(&schema);) {
        g_autofree char *name = json_read_string(schema.key);
        json_put_text(out, name, schema.value);
    }
    schema_write_tables(out);
    json_close_object(out);
    json_close_object(out);
    return true;
}

const Method METHOD_DISCOVER = {
    .name = "rpc.discover",
    .doc = "The OpenRPC document of this server, with its node types and their fields.",
    .role = ROLE_VIEWER,
    .result = "OpenRpcDocument",
    .run = discover,
};
