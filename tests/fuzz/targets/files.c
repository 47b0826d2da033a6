// Files. Each piece is a name on one line, and then the content; the first is the model.
//
// Checksums and lengths would stop nearly every change, so some files are put together here:
//   NAME.3mf/PATH, NAME.zip/PATH   go into one archive
//   scene.diorama, reply.obj       are JSON and after a NUL the assets, unless they start with no {
// A first file called "image" is decoded, and not imported.
#include <string.h>
#include <zip.h>

#include "../rig.h"
#include "base/json_writer.h"
#include "formats/import.h"
#include "image/image.h"

enum { MOST_FILES = 8 };

typedef LIST(ImportFile) Files;

static void files_clear(Files *files) {
    LIST_EACH (file, files) {
        g_free((char *)file->name);
        g_bytes_unref(file->bytes);
    }
    list_free(files);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Files, files_clear)

static GBytes *frame(GBytes *content, const char *magic) {
    g_autoptr(GBytes) body = NULL;
    g_autoptr(GBytes) json = piece_cut(content, '\0', &body);
    g_autoptr(GBytes) framed = piece_frame(json, body);
    return g_string_free_to_bytes(g_string_append_len(
        g_string_new(magic), g_bytes_get_data(framed, NULL), (gssize)g_bytes_get_size(framed)));
}

static ImportFile file_of(GBytes *piece) {
    g_autoptr(GBytes) content = NULL;
    g_autoptr(GBytes) line = piece_cut(piece, '\n', &content);
    g_autofree char *raw = piece_text(line);
    char *name = g_utf8_make_valid(raw, -1);
    bool is_package = g_str_equal(name, "scene.diorama");
    if (content && piece_starts(content, "{") && (is_package || g_str_equal(name, "reply.obj"))) {
        return (ImportFile){name, frame(content, is_package ? "DIORAMA\n" : "")};
    }
    return (ImportFile){name, content ? g_bytes_ref(content) : g_bytes_new("", 0)};
}

static GBytes *zip_of(const Files *files, const char *folder) {
    zip_source_t *buffer = zip_source_buffer_create(NULL, 0, 0, NULL);
    zip_t *zip = zip_open_from_source(buffer, ZIP_TRUNCATE, NULL);
    zip_source_keep(buffer);
    LIST_EACH (file, files) {
        size_t size = 0;
        const void *data = g_bytes_get_data(file->bytes, &size);
        zip_source_t *entry = zip_source_buffer(zip, data, size, 0);
        zip_int64_t index = g_str_has_prefix(file->name, folder)
                                ? zip_file_add(zip, file->name + strlen(folder), entry, 0)
                                : -1;
        if (index < 0) {
            zip_source_free(entry);
        } else {
            zip_set_file_compression(zip, (zip_uint64_t)index, ZIP_CM_STORE, 0);
        }
    }
    require(zip_close(zip) == 0, "%s", zip_strerror(zip));
    GString *archive = g_string_new(NULL);
    char chunk[4096];
    bool is_open = zip_source_open(buffer) == 0;
    for (zip_int64_t size; is_open && (size = zip_source_read(buffer, chunk, sizeof chunk)) > 0;) {
        g_string_append_len(archive, chunk, size);
    }
    zip_source_free(buffer);
    return g_string_free_to_bytes(archive);
}

static Files files_of(GBytes *input) {
    g_autoptr(GPtrArray) pieces = pieces_of(input);
    Files files = {0};
    for (guint i = 0; i < MIN(pieces->len, MOST_FILES); i++) {
        list_push(&files, file_of(pieces->pdata[i]));
    }
    require(files.count > 0, "an input has no piece");
    const char *first = files.items[0].name;
    g_autofree char *folder = g_strndup(first, strcspn(first, "/") + 1);
    if (g_str_has_suffix(folder, ".3mf/") || g_str_has_suffix(folder, ".zip/")) {
        ImportFile archive = {g_strndup(folder, strlen(folder) - 1), zip_of(&files, folder)};
        files_clear(&files);
        list_push(&files, archive);
    }
    return files;
}

static bool import_into(Rig *rig, const char *scene, const ImportFile *files, size_t count) {
    g_autoptr(GString) params = g_string_new(NULL);
    json_put_string(params, "scene", scene);
    json_put_string(params, "main", files[0].name);
    json_open_object(params, "files");
    for (const ImportFile *file = files; file < files + count; file++) {
        Digest digest =
            digest_of(g_bytes_get_data(file->bytes, NULL), g_bytes_get_size(file->bytes));
        DigestName name = digest_name(&digest);
        rig_call(rig, "asset.put", "", file->bytes);
        json_put_string(params, file->name, name.text);
    }
    json_close_object(params);
    return rig_call(rig, "scene.import", params->str, NULL);
}

static void import_and_look(const Files *files, bool is_forged) {
    g_autoptr(Rig) rig = rig_start_afresh();
    rig->admin.may_blame_server = is_forged;
    g_autofree char *before = rig_describe(rig, "s");
    if (!import_into(rig, "s", files->items, files->count)) {
        g_autofree char *after = rig_describe(rig, "s");
        require_same("a refused import changed the scene", after, before);
        return;
    }
    rig_call(rig, "scene.stats", "'scene':'s'", NULL);
    rig_call(rig, "scene.raycast", "'scene':'s','origin':[0.3,0.4,9],'direction':[0,0,-1]", NULL);
    if (rig_call(rig, "scene.export", "'scene':'s','format':'glb'", NULL)) {
        g_autoptr(GBytes) glb = g_bytes_ref(rig->admin.attachment);
        ImportRequest request = {.files = {&(ImportFile){"again.glb", glb}, 1}, .group = "g"};
        ImportResult result;
        Error error;
        require(import_read(&request, &result, &error) || error.kind == ERROR_LIMIT,
                "the export does not read back: %s", error.message);
        import_result_clear(&result);
    }
}

static void decode(GBytes *image) {
    size_t size = 0;
    const uint8_t *data = g_bytes_get_data(image, &size);
    Pixels pixels;
    Radiance radiance;
    if (image_decode(data, size, &pixels, &(Error){0})) {
        require(pixels.width > 0 && pixels.height > 0, "an image has no pixels");
        g_free(pixels.rgba);
    }
    if (image_decode_radiance(data, size, &radiance, &(Error){0})) {
        g_free(radiance.rgb);
    }
}

// Most files are refused, and that takes no server.
void fuzz_files(GBytes *input) {
    g_auto(Files) files = files_of(input);
    const ImportFile *model = files.items;
    if (g_str_equal(model->name, "image")) {
        decode(model->bytes);
        return;
    }
    bool is_forged = g_str_equal(model->name, "reply.obj");
    ImportRequest request = {.files = {files.items, files.count}, model->name, "g"};
    ImportResult result;
    Error error;
    if (import_read(&request, &result, &error)) {
        import_and_look(&files, is_forged);
    } else {
        require(is_forged || error.kind != ERROR_INTERNAL, "%s", error.message);
    }
    import_result_clear(&result);
}

void fuzz_gltf(GBytes *input) {
    if (piece_starts(input, "model.gltf\n")) {
        fuzz_files(input);
    }
}

void fuzz_openflight(GBytes *input) {
    if (piece_starts(input, "model.flt\n")) {
        fuzz_files(input);
    }
}
