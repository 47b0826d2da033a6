#include "wire/forms.h"

#include "wire/read.h"

void wire_blame_stray_key(const FieldTable *forms, size_t count, JsonText object, Error *error) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < count; i++) {
        LIST_EACH (row, &forms[i]) {
            if (!g_ptr_array_find_with_equal_func(names, (*row)->name, g_str_equal, NULL)) {
                g_ptr_array_add(names, (void *)(*row)->name);
            }
        }
    }
    g_ptr_array_add(names, NULL);
    const char *const *known = (const char *const *)names->pdata;
    for (JsonCursor member = json_cursor(object); json_next(&member);) {
        g_autofree char *key = json_read_string(member.key);
        if (!g_strv_contains(known, key)) {
            wire_refuse_unknown("key", member.key, known, error);
            return;
        }
    }
}
