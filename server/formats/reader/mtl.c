#include "formats/reader/mtl.h"

#include <math.h>
#include <string.h>

#include "base/json_writer.h"
#include "base/limits.h"
#include "formats/reader/text.h"

typedef enum { KD, KS, KE, NS, D, TR, ILLUM, PR, PM, VALUE_COUNT } ValueKey;
static const char *const VALUE_KEYS[VALUE_COUNT] = {"kd", "ks",    "ke", "ns", "d",
                                                    "tr", "illum", "pr", "pm"};

typedef enum { MAP_KD, MAP_KE, MAP_D, NORM, MAP_COUNT } MapKey;
static const char *const MAP_KEYS[MAP_COUNT] = {"map_kd", "map_ke", "map_d", "norm"};

typedef struct {
    char *file; // NULL if there is no such map
    double offset[3], scale[3];
    bool clamps;
    bool loaded;
    const char *asset;
} Map;

typedef struct {
    const SourceFile *file;
    bool has[VALUE_COUNT];
    double values[VALUE_COUNT][3];
    Map maps[MAP_COUNT];
} Material;

struct MtlLibrary {
    const Source *source;
    Model *model;
    GHashTable *materials; // by key_of their names
    GHashTable *loaded;    // a set of files
    bool is_incomplete;
};

static void free_material(void *data) {
    Material *material = data;
    for (MapKey key = 0; key < MAP_COUNT; key++) {
        g_free(material->maps[key].file);
    }
    g_free(material);
}

MtlLibrary *mtl_new(const Source *source, Model *model) {
    MtlLibrary *library = g_new(MtlLibrary, 1);
    *library = (MtlLibrary){source, model,
                            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_material),
                            g_hash_table_new(NULL, NULL)};
    return library;
}

void mtl_free(MtlLibrary *library) {
    g_hash_table_unref(library->materials);
    g_hash_table_unref(library->loaded);
    g_free(library);
}

static char *unquoted_name(const char *raw) {
    size_t length = strlen(raw);
    bool is_quoted = length >= 2 && raw[0] == '"' && strchr(raw + 1, '"') == raw + length - 1;
    g_autofree char *inner = is_quoted ? g_strndup(raw + 1, length - 2) : NULL;
    return text_name(inner ? inner : raw);
}

// Options come first, and the rest of the line is the file's name, spaces and all.
static void read_map(TextLines *lines, Map *map) {
    g_free(map->file);
    *map = (Map){.scale = {1, 1, 1}};
    while (*lines->rest == '-' && strpbrk(lines->rest, " \t")) {
        const char *option = text_word(lines);
        double ignored[3];
        if (strcmp(option, "-o") == 0) {
            text_numbers(lines, map->offset, 3);
        } else if (strcmp(option, "-s") == 0) {
            text_numbers(lines, map->scale, 3);
        } else if (strcmp(option, "-t") == 0 || strcmp(option, "-mm") == 0) {
            text_numbers(lines, ignored, 3);
        } else {
            const char *argument = text_word(lines);
            map->clamps |= strcmp(option, "-clamp") == 0 && strcmp(argument, "on") == 0;
        }
    }
    map->file = *lines->rest ? unquoted_name(lines->rest) : NULL;
}

static void read_value(MtlLibrary *library, TextLines *lines, Material *material, ValueKey key) {
    double *value = material->values[key];
    text_drop_comment(lines);
    size_t count = text_numbers(lines, value, 3);
    if (count < 3) {
        value[1] = value[2] = value[0];
    }
    material->has[key] = count > 0 && isfinite(value[0] + value[1] + value[2]);
    if (!material->has[key]) {
        model_warn(library->model, "%s: line %zu is ignored: it needs plain numbers",
                   material->file->name, lines->number);
    }
}

static void read_statement(MtlLibrary *library, const char *keyword, TextLines *lines,
                           Material *material) {
    for (ValueKey key = 0; key < VALUE_COUNT; key++) {
        if (g_ascii_strcasecmp(keyword, VALUE_KEYS[key]) == 0) {
            read_value(library, lines, material, key);
            return;
        }
    }
    for (MapKey key = 0; key < MAP_COUNT; key++) {
        if (g_ascii_strcasecmp(keyword, MAP_KEYS[key]) == 0) {
            read_map(lines, &material->maps[key]);
            return;
        }
    }
    static const char *const OTHER_MAPS[] = {"bump", "disp", "decal", "refl", NULL};
    if (g_ascii_strncasecmp(keyword, "map_", 4) == 0 || g_strv_contains(OTHER_MAPS, keyword)) {
        model_warn(library->model, "%s textures are left out", keyword);
    }
}

static char *key_of(const char *raw_name) {
    g_autofree char *name = text_name(raw_name);
    return g_utf8_normalize(name, -1, G_NORMALIZE_NFD);
}

static void read_file(MtlLibrary *library, const SourceFile *file) {
    g_autoptr(GBytes) text = text_decode(file->bytes);
    g_auto(TextLines) lines = text_lines(text);
    Material *material = NULL;
    while (text_next_line(&lines)) {
        const char *keyword = text_word(&lines);
        if (g_ascii_strcasecmp(keyword, "newmtl") == 0) {
            material = g_new0(Material, 1);
            material->file = file;
            g_hash_table_insert(library->materials, key_of(lines.rest), material);
        } else if (material) {
            read_statement(library, keyword, &lines, material);
        }
    }
}

static bool load(MtlLibrary *library, const char *raw_name) {
    g_autofree char *name = unquoted_name(raw_name);
    const Source *source = library->source;
    const SourceFile *file = source_find(source, source->main, name, library->model);
    if (file && g_hash_table_add(library->loaded, (void *)file)) {
        read_file(library, file);
    }
    return file != NULL;
}

static void warn_of_missing(MtlLibrary *library, const char *raw_name) {
    g_autofree char *name = unquoted_name(raw_name);
    library->is_incomplete = true;
    model_warn(library->model, "the material library '%s' is not among the supplied files", name);
}

// Spaces separate the names by the specification, and are part of one name by custom.
void mtl_load(MtlLibrary *library, const char *names) {
    if (load(library, names)) {
        return;
    }
    g_auto(GStrv) words = g_strsplit_set(names, " \t", -1);
    bool found_any = false;
    for (char **word = words; *word; word++) {
        found_any |= **word && load(library, *word);
    }
    for (char **word = words; found_any && *word; word++) {
        if (**word && !load(library, *word)) {
            warn_of_missing(library, *word);
        }
    }
    if (!found_any) {
        warn_of_missing(library, names);
    }
}

static double value_or(const Material *material, ValueKey key, double fallback, double most) {
    return material->has[key] ? CLAMP(material->values[key][0], 0, most) : fallback;
}

static bool is_lit(const Material *material, ValueKey key) {
    const double *rgb = material->values[key];
    return material->has[key] && (rgb[0] > 0 || rgb[1] > 0 || rgb[2] > 0);
}

static bool put_map(MtlLibrary *library, Material *material, MapKey key, const char *field,
                    GString *fields) {
    Map *map = &material->maps[key];
    if (map->file && !map->loaded) {
        map->asset = source_add_image(library->source, material->file, map->file, library->model);
        map->loaded = true;
    }
    if (!map->asset) {
        return false;
    }
    json_open_object(fields, field);
    json_put_string(fields, "asset", map->asset);
    if (map->clamps) {
        json_put_string(fields, "wrap_u", "clamp");
        json_put_string(fields, "wrap_v", "clamp");
    }
    // V runs the other way in a scene.
    double offset[2] = {map->offset[0], 1 - map->scale[1] - map->offset[1]};
    double extent = fabs(offset[0]) + fabs(offset[1]) + fabs(map->scale[0]) + fabs(map->scale[1]);
    bool moves = offset[0] != 0 || offset[1] != 0 || map->scale[0] != 1 || map->scale[1] != 1;
    if (moves && extent < LIMIT_MAGNITUDE) {
        json_put_numbers(fields, "offset", offset, 2);
        json_put_numbers(fields, "scale", map->scale, 2);
    }
    json_close_object(fields);
    return true;
}

static void put_shading(const Material *material, GString *fields) {
    if (material->has[PR] || material->has[PM]) {
        json_put_number(fields, "metallic", value_or(material, PM, 0, 1));
        json_put_number(fields, "roughness", value_or(material, PR, 0.5, 1));
        return;
    }
    // An exponent under 1 would spread the highlight over the whole surface; it stands for none.
    double shininess = value_or(material, NS, 32, 10000);
    bool shines = is_lit(material, KS) && shininess >= 1 && value_or(material, ILLUM, 2, 2) == 2;
    json_put_string(fields, "shading", "phong");
    fields_put_color(fields, "specular", shines ? material->values[KS] : (double[3]){0});
    if (shines) {
        json_put_number(fields, "shininess", shininess);
    }
}

static void put_alpha(MtlLibrary *library, const Material *material, bool has_texture,
                      GString *fields) {
    // Tr is transparency to most exporters and opacity to some, but nobody means to be invisible.
    double transparency = value_or(material, TR, 0, 1);
    double opacity = value_or(material, D, transparency < 1 ? 1 - transparency : 1, 1);
    if (opacity < 1) {
        json_put_number(fields, "opacity", opacity);
    }
    const char *alpha_file = material->maps[MAP_D].file;
    if (has_texture && g_strcmp0(alpha_file, material->maps[MAP_KD].file) == 0) {
        json_put_string(fields, "alpha_mode", "blend");
    } else if (alpha_file) {
        model_warn(library->model, "map_d textures are left out, unless map_Kd is the same file");
    }
}

void mtl_put_fields(MtlLibrary *library, const char *name, bool has_uvs, GString *fields) {
    fields_put_material_name(fields, name);
    g_autofree char *key = key_of(name);
    Material *material = g_hash_table_lookup(library->materials, key);
    if (!material) {
        if (!library->is_incomplete) {
            model_warn(library->model, "the material '%s' is not defined", name);
        }
        return;
    }
    if (!has_uvs && material->maps[MAP_KD].file) {
        model_warn(library->model, "textures are left out of shapes that have no UVs");
    }
    bool has_texture = has_uvs && put_map(library, material, MAP_KD, "texture", fields);
    // Some exporters write a black Kd to say that the texture takes its place.
    if (material->maps[MAP_KD].file ? is_lit(material, KD) : material->has[KD]) {
        fields_put_color(fields, "color", material->values[KD]);
    }
    if (has_uvs) {
        put_map(library, material, NORM, "normal_texture", fields);
    }
    if (has_uvs && put_map(library, material, MAP_KE, "emissive_texture", fields)) {
        fields_put_color(fields, "emissive",
                         is_lit(material, KE) ? material->values[KE] : (double[3]){1, 1, 1});
    } else if (is_lit(material, KE) && !material->maps[MAP_KE].file) {
        fields_put_color(fields, "emissive", material->values[KE]);
    }
    put_shading(material, fields);
    put_alpha(library, material, has_texture, fields);
}
