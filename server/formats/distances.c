#include "formats/distances.h"

#include <math.h>

#include "base/json_writer.h"
#include "base/limits.h"
#include "scene/nodes/light.h"

// Each is multiplied by the scale to that power.
static const struct {
    const char *type, *field;
    double power;
} DISTANCES[] = {
    {"camera", "height", 1}, {"camera", "near", 1},  {"camera", "far", 1},  {"fog", "start", 1},
    {"fog", "end", 1},       {"fog", "density", -1}, {"light", "range", 1}, {"lod", "ranges", 1},
};

static void put_product(GString *out, const char *key, double value, double factor) {
    json_put_number(out, key, MIN(value * factor, LIMIT_MAGNITUDE));
}

static void put_scaled(GString *out, JsonText fields, const char *key, double factor) {
    g_autoptr(cJSON) value = json_parse(json_member(fields, key));
    if (cJSON_IsNumber(value)) {
        put_product(out, key, value->valuedouble, factor);
    } else if (cJSON_IsArray(value)) {
        json_open_array(out, key);
        for (const cJSON *entry = value->child; entry; entry = entry->next) {
            put_product(out, NULL, entry->valuedouble, factor);
        }
        json_close_array(out);
    }
}

static double light_number(JsonText fields, size_t index) {
    const Field *field = node_type_field(&TYPE_LIGHT, index);
    g_autoptr(cJSON) value = json_parse(json_member(fields, field->name));
    return cJSON_IsNumber(value) ? value->valuedouble : field->initial.number;
}

// A lamp's intensity is its brightness at a distance of 1.
static void put_intensity(GString *out, JsonText fields, double scale) {
    JsonText kind = json_member(fields, "kind");
    if (json_string_is(kind, "point") || json_string_is(kind, "spot")) {
        put_product(out, "intensity", light_number(fields, LIGHT_INTENSITY),
                    pow(scale, light_number(fields, LIGHT_DECAY)));
    }
}

static void put_changes(GString *out, JsonText op, double scale) {
    JsonText type = json_member(op, "type"), fields = json_member(op, "fields");
    if (!json_is_object(fields)) {
        return;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(DISTANCES); i++) {
        if (json_string_is(type, DISTANCES[i].type)) {
            put_scaled(out, fields, DISTANCES[i].field, pow(scale, DISTANCES[i].power));
        }
    }
    if (json_string_is(type, "light")) {
        put_intensity(out, fields, scale);
    }
}

void distances_write_scaled(GString *out, JsonText ops, double scale) {
    g_autoptr(GString) changes = g_string_new(NULL);
    for (JsonCursor op = json_cursor(ops); json_next(&op);) {
        // What is malformed is for the edit to refuse.
        JsonText id = json_is_object(op.value) ? json_member(op.value, "id") : (JsonText){0};
        if (!id.start) {
            continue;
        }
        put_changes(g_string_assign(changes, "{"), op.value, scale);
        if (changes->len > 1) {
            json_close_object(changes);
            json_open_object(out, NULL);
            json_put_string(out, "op", "set");
            json_put_text(out, "id", id);
            json_put_text(out, "fields", (JsonText){changes->str, changes->len});
            json_close_object(out);
        }
    }
}
