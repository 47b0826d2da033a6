// Lists of any length: of numbers, and of nodes' ids.
#include "base/json_writer.h"
#include "wire/read.h"
#include "wire/write.h"

GArray *wire_read_number_list(const Field *field, JsonText text, Error *error) {
    size_t count = 0;
    if (json_is_array(text)) {
        for (JsonCursor entry = json_cursor(text); json_next(&entry);) {
            count++;
        }
    }
    g_autoptr(GArray) list = number_list_new(count);
    return wire_read_numbers(field, "a list of numbers", text, count, (double *)list->data, error)
               ? g_steal_pointer(&list)
               : NULL;
}

GPtrArray *wire_read_ids(const Field *field, JsonText text, Error *error) {
    static const Field ID = {"it", FIELD_NODE};
    if (!json_is_array(text)) {
        wire_refuse(field, "a list of nodes' ids", text, error);
        return NULL;
    }
    g_autoptr(GPtrArray) ids = node_ids_new();
    for (JsonCursor entry = json_cursor(text); json_next(&entry);) {
        Value id;
        if (!wire_read_value(NULL, &ID, entry.value, &id, error)) {
            error_prefix(error, "%s, entry %u", field->name, ids->len);
            return NULL;
        }
        g_ptr_array_add(ids, id.text);
    }
    return g_steal_pointer(&ids);
}

void wire_write_ids(GString *out, const char *key, const GPtrArray *ids) {
    json_open_array(out, key);
    for (guint i = 0; i < ids->len; i++) {
        json_put_string(out, NULL, ids->pdata[i]);
    }
    json_close_array(out);
}
