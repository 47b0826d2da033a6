#include "formats/reader/gltf_part.h"

#include <math.h>

#include "base/limits.h"

static const char *const TABLE_NAMES[TABLE_COUNT] = {
    "accessors", "buffers",  "bufferViews", "cameras", "images",   "materials", "meshes",
    "nodes",     "samplers", "scenes",      "skins",   "textures", "lights",
};

bool gltf_json_parse(GltfJson *file, GBytes *text, Error *error) {
    *file = (GltfJson){.error = error};
    JsonText json = {g_bytes_get_data(text, NULL), g_bytes_get_size(text)};
    // Some exporters pad a GLB's JSON with zeros in place of spaces.
    while (json.size > 0 && json.start[json.size - 1] == '\0') {
        json.size--;
    }
    if (!json_check(&json, error)) {
        return false;
    }
    file->root = json_parse(json);
    return true;
}

bool gltf_json_find_tables(GltfJson *file) {
    Part root = part_root(file);
    for (Table table = 0; table < TABLE_COUNT; table++) {
        Part owner = table == TABLE_LIGHTS ? part_extension(root, "KHR_lights_punctual") : root;
        for (Part item = part_first(owner, TABLE_NAMES[table]); item.json; item = part_next(item)) {
            if (!cJSON_IsObject(item.json)) {
                return part_fail(root, "%s must hold objects", TABLE_NAMES[table]);
            }
            list_push(&file->tables[table], item.json);
        }
    }
    return part_ok(root);
}

void gltf_json_clear(GltfJson *file) {
    cJSON_Delete(file->root);
    for (Table table = 0; table < TABLE_COUNT; table++) {
        list_free(&file->tables[table]);
    }
}

Part part_root(GltfJson *file) {
    return (Part){.file = file, .json = file->root};
}

Part part_at(GltfJson *file, Table table, size_t index) {
    const cJSON *json = index < file->tables[table].count ? file->tables[table].items[index] : NULL;
    return (Part){file, json, TABLE_NAMES[table], index};
}

void part_record_fault(Part part, ErrorKind kind, const char *format, ...) {
    if (part.file->failed) {
        return;
    }
    part.file->failed = true;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    error_set(part.file->error, kind, "%s", message);
    if (part.table) {
        error_prefix(part.file->error, "%s[%zu]", part.table, part.index);
    }
}

static Part with_json(Part part, const cJSON *json) {
    part.json = json;
    return part;
}

// Exporters write null for what they mean to leave out.
static const cJSON *member(Part part, const char *key) {
    const cJSON *json = cJSON_GetObjectItemCaseSensitive(part.json, key);
    return cJSON_IsNull(json) ? NULL : json;
}

static const cJSON *typed_member(Part part, const char *key, cJSON_bool (*is_type)(const cJSON *),
                                 const char *type) {
    const cJSON *json = member(part, key);
    return !json || is_type(json) || part_fail(part, "%s must be %s", key, type) ? json : NULL;
}

bool part_has(Part part, const char *key) {
    return member(part, key) != NULL;
}

bool part_require(Part part, const char *key) {
    return part_has(part, key) || part_fail(part, "%s is missing", key);
}

Part part_object(Part part, const char *key) {
    return with_json(part, typed_member(part, key, cJSON_IsObject, "an object"));
}

Part part_extension(Part part, const char *name) {
    return part_object(part_object(part, "extensions"), name);
}

Part part_first(Part part, const char *key) {
    const cJSON *list = typed_member(part, key, cJSON_IsArray, "a list");
    return with_json(part, list && part_ok(part) ? list->child : NULL);
}

Part part_first_member(Part object) {
    return with_json(object, object.json && part_ok(object) ? object.json->child : NULL);
}

Part part_next(Part item) {
    return with_json(item, item.json && part_ok(item) ? item.json->next : NULL);
}

static cJSON_bool is_size(const cJSON *json) {
    double value = cJSON_GetNumberValue(json);
    return value >= 0 && value < 0x1p40 && value == trunc(value);
}

static cJSON_bool is_number(const cJSON *json) {
    return fabs(cJSON_GetNumberValue(json)) <= LIMIT_MAGNITUDE;
}

Part part_resolve(Part item, Table table) {
    size_t index = is_size(item.json) ? (size_t)item.json->valuedouble : SIZE_MAX;
    Part entry = part_at(item.file, table, index);
    if (item.json && index == SIZE_MAX) {
        part_record_fault(item, ERROR_INVALID, "a list of %s must hold indices", entry.table);
    } else if (item.json && !entry.json) {
        part_record_fault(item, ERROR_INVALID, "%s[%zu] does not exist; the file has %zu",
                          entry.table, index, item.file->tables[table].count);
    }
    return entry;
}

Part part_follow(Part part, const char *key, Table table) {
    return part_resolve(with_json(part, typed_member(part, key, is_size, "an index")), table);
}

const char *part_string(Part part, const char *key, const char *fallback) {
    const cJSON *json = typed_member(part, key, cJSON_IsString, "a string");
    return json ? json->valuestring : fallback;
}

bool part_flag(Part part, const char *key) {
    return cJSON_IsTrue(typed_member(part, key, cJSON_IsBool, "true or false"));
}

double part_number(Part part, const char *key, double fallback) {
    const cJSON *json = typed_member(part, key, is_number, "a number of ordinary size");
    return json ? json->valuedouble : fallback;
}

double part_value(Part item) {
    if (!is_number(item.json)) {
        part_record_fault(item, ERROR_INVALID, "a list must hold numbers of ordinary size");
        return 0;
    }
    return item.json->valuedouble;
}

size_t part_size(Part part, const char *key, size_t fallback) {
    const cJSON *json = typed_member(part, key, is_size, "a whole number from 0 to 2^40");
    return json ? (size_t)json->valuedouble : fallback;
}

void part_set_size(Part part, const char *key, size_t value) {
    cJSON *json = cJSON_GetObjectItemCaseSensitive(part.json, key);
    cJSON_SetNumberValue(json, (double)value);
}

bool part_numbers(Part part, const char *key, double *values, size_t count) {
    if (!part_has(part, key)) {
        return false;
    }
    size_t found = 0;
    Part item = part_first(part, key);
    for (; item.json && found < count && is_number(item.json); item = part_next(item)) {
        values[found++] = item.json->valuedouble;
    }
    return (found == count && !item.json) ||
           part_fail(part, "%s must be %zu numbers of ordinary size", key, count);
}
