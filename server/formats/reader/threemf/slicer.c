// Slicers keep the names, filaments and purposes of their objects outside the 3MF model, in files
// of their own. One that is missing or damaged costs only those.

#include <stdlib.h>
#include <string.h>

#include "base/json_text.h"
#include "formats/reader/text.h"
#include "formats/reader/threemf/threemf.h"
#include "formats/reader/xml.h"

static uint32_t index_in(const char *text) {
    return text ? (uint32_t)MIN(strtoul(text, NULL, 10), NO_INDEX) : NO_INDEX;
}

static SlicerEntry read_entry(const ThreeMf *package, const xmlNode *element) {
    SlicerEntry entry = {.id = index_in(xml_attribute(element, "id")),
                         .first_facet = index_in(xml_attribute(element, "firstid")),
                         .last_facet = index_in(xml_attribute(element, "lastid"))};
    const char *type = xml_attribute(element, "subtype");
    XML_EACH_CHILD (setting, element, "metadata") {
        const char *key = xml_attribute(setting, "key"), *value = xml_attribute(setting, "value");
        if (!key || !value) {
            continue;
        }
        if (strcmp(key, "name") == 0) {
            entry.name = g_string_chunk_insert(package->strings, value);
        } else if (strcmp(key, "extruder") == 0) {
            entry.filament = index_in(value);
        } else if (strcmp(key, "volume_type") == 0) {
            type = value;
        }
    }
    if (type && strcmp(type, "normal_part") != 0 && strcmp(type, "ModelPart") != 0) {
        entry.purpose = g_string_chunk_insert(package->strings, type);
    }
    return entry;
}

void threemf_slicer_object_free(void *data) {
    SlicerObject *object = data;
    list_free(&object->volumes);
    g_free(object);
}

static void read_objects(ThreeMf *package, const char *path) {
    Error error;
    g_autoptr(GBytes) file = threemf_extract(package, path, &error);
    g_autoptr(xmlDoc) document =
        file ? xml_read(file, "config", "a slicer's settings", &error) : NULL;
    if (file && !document) {
        model_warn(package->model, "%s is left out: %s", path, error.message);
    }
    XML_EACH_CHILD (element, document ? xmlDocGetRootElement(document) : NULL, "object") {
        SlicerObject *object = g_new0(SlicerObject, 1);
        object->whole = read_entry(package, element);
        XML_EACH_CHILD (child, element, NULL) {
            if (xml_is(child, "volume") || xml_is(child, "part")) {
                list_push(&object->volumes, read_entry(package, child));
            }
        }
        g_hash_table_insert(package->slicer_objects, GUINT_TO_POINTER(object->whole.id), object);
    }
}

// Where there is a colour already, it stays.
static void offer_color(ThreeMf *package, size_t index, const char *text) {
    while (package->filaments.count <= index) {
        list_push(&package->filaments, VEC3(NAN, NAN, NAN));
    }
    float rgba[4];
    if (isnan(package->filaments.items[index].x) && text && threemf_parse_color(text, rgba)) {
        package->filaments.items[index] = vec3_from_floats(rgba);
    }
}

// Its lines are like "; extruder_colour = #FF8000;#DB5182".
static void read_prusa_colors(ThreeMf *package, GBytes *file, const char *key) {
    g_auto(TextLines) lines = text_lines(file);
    while (text_next_line(&lines)) {
        if (strcmp(text_word(&lines), ";") == 0 && strcmp(text_word(&lines), key) == 0) {
            text_word(&lines);
            g_auto(GStrv) colors = g_strsplit(lines.rest, ";", -1);
            for (size_t i = 0; colors[i]; i++) {
                offer_color(package, i, g_strstrip(g_strdelimit(colors[i], "\"", ' ')));
            }
        }
    }
}

static void read_bambu_colors(ThreeMf *package, GBytes *file) {
    g_autoptr(cJSON) settings =
        cJSON_ParseWithLength(g_bytes_get_data(file, NULL), g_bytes_get_size(file));
    const cJSON *color = NULL;
    size_t index = 0;
    cJSON_ArrayForEach (color, cJSON_GetObjectItemCaseSensitive(settings, "filament_colour")) {
        offer_color(package, index++, cJSON_GetStringValue(color));
    }
}

void threemf_read_slicer_settings(ThreeMf *package) {
    read_objects(package, "Metadata/Slic3r_PE_model.config");
    read_objects(package, "Metadata/model_settings.config");
    Error absent;
    g_autoptr(GBytes) prusa = threemf_extract(package, "Metadata/Slic3r_PE.config", &absent);
    g_autoptr(GBytes) bambu = threemf_extract(package, "Metadata/project_settings.config", &absent);
    if (bambu) {
        read_bambu_colors(package, bambu);
    }
    if (prusa) {
        read_prusa_colors(package, prusa, "extruder_colour");
        read_prusa_colors(package, prusa, "filament_colour");
    }
}

void threemf_put_filament(const ThreeMf *package, uint32_t filament, GString *fields) {
    if (filament > 0 && filament <= package->filaments.count &&
        !isnan(package->filaments.items[filament - 1].x)) {
        Vec3 color = package->filaments.items[filament - 1];
        fields_put_color(fields, "color", color.at);
    }
}

enum { MOST_FILAMENTS = 64, DEEPEST_SPLIT = 64 };

// Hexadecimal digits, which are read from the last to the first.
typedef struct {
    const char *digits;
    size_t left;
    double shares[MOST_FILAMENTS];
} Paint;

static unsigned next_digit(Paint *paint) {
    int digit = paint->left > 0 ? g_ascii_xdigit_value(paint->digits[--paint->left]) : 0;
    return digit > 0 ? (unsigned)digit : 0;
}

// A digit's low two bits count the triangle's sides that are split, and its pieces follow. With
// none, the high two are its filament, or 3 if further digits add to that.
static void read_piece(Paint *paint, double share, int depth) {
    unsigned digit = next_digit(paint), splits = digit & 3, filament = digit >> 2;
    if (splits > 0) {
        for (unsigned i = 0; i <= splits && depth < DEEPEST_SPLIT; i++) {
            read_piece(paint, share / (splits + 1), depth + 1);
        }
        return;
    }
    for (bool goes_on = filament == 3; goes_on; goes_on = digit == 0xF) {
        digit = next_digit(paint);
        filament += digit;
    }
    paint->shares[MIN(filament, MOST_FILAMENTS - 1)] += share;
}

uint32_t threemf_painted_filament(const char *code, size_t length, bool *is_even) {
    if (length == 0) {
        return 0;
    }
    Paint paint = {code, length};
    read_piece(&paint, 1, 0);
    uint32_t main = 0;
    for (uint32_t i = 1; i < MOST_FILAMENTS; i++) {
        main = paint.shares[i] > paint.shares[main] ? i : main;
    }
    *is_even = paint.shares[main] > 0.999;
    return main;
}
