// Opens a glTF or GLB file, and decides whether it can be read.

#include "formats/reader/gltf.h"

#include <string.h>

#include "formats/reader/readers.h"
#include "formats/reader/text.h"

enum { GLB_HEADER_SIZE = 12, CHUNK_HEADER_SIZE = 8 };

static const char *const EXTENSIONS[] = {
    "KHR_lights_punctual",     "KHR_materials_emissive_strength",
    "KHR_materials_unlit",     "KHR_materials_pbrSpecularGlossiness",
    "KHR_mesh_quantization",   "KHR_materials_transmission",
    "KHR_texture_transform",   "KHR_draco_mesh_compression",
    "EXT_meshopt_compression", "EXT_texture_webp",
    "EXT_mesh_gpu_instancing", "KHR_materials_clearcoat",
    "KHR_materials_sheen",     NULL,
};

static uint32_t read_u32(const uint8_t *data) {
    uint32_t value = 0;
    memcpy(&value, data, sizeof value);
    return GUINT32_FROM_LE(value);
}

static bool refuse_version(double version, Error *error) {
    return fail(error, ERROR_UNSUPPORTED,
                "this is glTF %.1f, and only 2 is read; export it again as glTF 2.0", version);
}

static bool split_glb(GBytes *file, GBytes **json, GBytes **binary, Error *error) {
    size_t size = 0;
    const uint8_t *data = g_bytes_get_data(file, &size);
    if (size >= GLB_HEADER_SIZE && read_u32(data + 4) != 2) {
        return refuse_version(read_u32(data + 4), error);
    }
    size_t length = size < GLB_HEADER_SIZE ? GLB_HEADER_SIZE : read_u32(data + 8);
    if (length > size) {
        return fail(error, ERROR_INVALID, "the file is cut short: it has %zu of %zu bytes", size,
                    length);
    }
    for (size_t at = GLB_HEADER_SIZE; at + CHUNK_HEADER_SIZE <= length;) {
        size_t start = at + CHUNK_HEADER_SIZE, chunk_size = read_u32(data + at);
        if (start + chunk_size > length) {
            return fail(error, ERROR_INVALID, "the chunk at byte %zu is cut short", at);
        }
        if (!*json && memcmp(data + at + 4, "JSON", 4) == 0) {
            *json = g_bytes_new_from_bytes(file, start, chunk_size);
        } else if (!*binary && memcmp(data + at + 4, "BIN", 4) == 0) {
            *binary = g_bytes_new_from_bytes(file, start, chunk_size);
        }
        at = start + chunk_size;
    }
    return *json || fail(error, ERROR_INVALID, "the GLB has no JSON chunk");
}

// The content decides between the two forms, since files get renamed.
static bool open_file(Gltf *gltf, Error *error) {
    GBytes *file = gltf->source->main->bytes;
    g_autoptr(GBytes) json = NULL;
    bool is_glb = g_bytes_get_size(file) >= 4 && !memcmp(g_bytes_get_data(file, NULL), "glTF", 4);
    if (is_glb && !split_glb(file, &json, &gltf->binary_chunk, error)) {
        return false;
    }
    g_autoptr(GBytes) text = text_decode(is_glb ? json : file);
    if (!gltf_json_parse(&gltf->json, text, error)) {
        error_prefix(error, "%s", is_glb ? "the GLB's JSON" : "neither GLB nor valid glTF");
        return false;
    }
    return true;
}

static bool check_version(Part root, Error *error) {
    const cJSON *json =
        cJSON_GetObjectItemCaseSensitive(part_object(root, "asset").json, "version");
    // Early exporters wrote a number.
    double version =
        cJSON_IsString(json) ? g_ascii_strtod(json->valuestring, NULL) : cJSON_GetNumberValue(json);
    if (!(version > 0)) {
        return part_fail(root, "this is not glTF: it has no asset.version");
    }
    return trunc(version) == 2 || refuse_version(version, error);
}

// NULL if the list item names one that is read.
static const char *unknown_extension(Part item) {
    const char *name = cJSON_GetStringValue(item.json);
    return name && !g_strv_contains(EXTENSIONS, name) ? name : NULL;
}

static bool check_extensions(Gltf *gltf, Part root) {
    g_autoptr(GString) lacking = g_string_new(NULL);
    for (Part item = part_first(root, "extensionsRequired"); item.json; item = part_next(item)) {
        if (unknown_extension(item)) {
            g_string_append_printf(lacking, " %s", unknown_extension(item));
        }
    }
    if (lacking->len > 0) {
        part_record_fault(root, ERROR_UNSUPPORTED,
                          "export it again without these extensions, which are not supported:%s",
                          lacking->str);
    }
    for (Part item = part_first(root, "extensionsUsed"); item.json; item = part_next(item)) {
        if (unknown_extension(item)) {
            model_warn(gltf->model, "the extension %s is ignored", unknown_extension(item));
        }
    }
    return part_ok(root);
}

static bool convert(Gltf *gltf) {
    size_t buffer_count = gltf->json.tables[TABLE_BUFFERS].count;
    size_t view_count = gltf->json.tables[TABLE_BUFFER_VIEWS].count;
    size_t material_count = gltf->json.tables[TABLE_MATERIALS].count + 1;
    gltf->buffers = g_new0(GBytes *, buffer_count);
    gltf->views = g_new0(GBytes *, view_count);
    gltf->decoded = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    gltf->images = g_new0(const char *, gltf->json.tables[TABLE_IMAGES].count);
    gltf->materials = g_new0(GltfMaterial, material_count);

    model_set_up(gltf->model, "y");
    gltf_add_scene(gltf);

    for (size_t i = 0; i < buffer_count; i++) {
        g_bytes_unref(gltf->buffers[i]);
    }
    for (size_t i = 0; i < view_count; i++) {
        g_bytes_unref(gltf->views[i]);
    }
    for (size_t i = 0; i < material_count; i++) {
        gltf_material_clear(&gltf->materials[i]);
    }
    g_hash_table_unref(gltf->decoded);
    g_free(gltf->views);
    g_free(gltf->buffers);
    g_free(gltf->images);
    g_free(gltf->materials);
    return !gltf->json.failed;
}

bool gltf_read(const Source *source, Model *model, Error *error) {
    Gltf gltf = {.source = source, .model = model};
    bool ok = open_file(&gltf, error) && check_version(part_root(&gltf.json), error) &&
              gltf_json_find_tables(&gltf.json) && check_extensions(&gltf, part_root(&gltf.json)) &&
              convert(&gltf);
    gltf_json_clear(&gltf.json);
    g_bytes_unref(gltf.binary_chunk);
    return ok;
}
