// Finds the bytes of buffers, buffer views and images.

#include <string.h>

#include "formats/reader/gltf.h"

static bool is_data_uri(const char *uri) {
    return g_ascii_strncasecmp(uri, "data:", 5) == 0;
}

static GBytes *decode_data_uri(Part owner, const char *uri) {
    static const char MARK[] = ";base64,";
    const char *mark = strstr(uri, MARK);
    if (!mark) {
        part_record_fault(owner, ERROR_INVALID, "a data URI must be in base64");
        return NULL;
    }
    // GLib drops a last group that lacks its padding, so supply that.
    const char *digits = mark + sizeof MARK - 1;
    g_autofree char *padded = g_strconcat(digits, &"==="[(strlen(digits) + 3) % 4], NULL);
    size_t size = 0;
    uint8_t *data = g_base64_decode(padded, &size);
    return g_bytes_new_take(data, size);
}

// A URI should be percent-encoded, but some exporters write a file's name as it is.
static char *file_name(const Gltf *gltf, const char *uri) {
    const Source *source = gltf->source;
    g_autofree char *decoded = g_uri_unescape_string(uri, NULL);
    bool is_literal = !decoded || (!source_find(source, source->main, decoded, gltf->model) &&
                                   source_find(source, source->main, uri, gltf->model));
    return g_strdup(is_literal ? uri : decoded);
}

static GBytes *load_buffer(const Gltf *gltf, Part buffer) {
    const char *uri = part_string(buffer, "uri", NULL);
    if (!uri) {
        if (buffer.index > 0 || !gltf->binary_chunk) {
            part_record_fault(buffer, ERROR_INVALID, "it has neither a uri nor a GLB chunk");
            return NULL;
        }
        return g_bytes_ref(gltf->binary_chunk);
    }
    if (is_data_uri(uri)) {
        return decode_data_uri(buffer, uri);
    }
    g_autofree char *name = file_name(gltf, uri);
    const SourceFile *file = source_find(gltf->source, gltf->source->main, name, gltf->model);
    if (!file) {
        part_record_fault(buffer, ERROR_INVALID,
                          "'%s' is not among the supplied files; supply it with the model", name);
        return NULL;
    }
    return g_bytes_ref(file->bytes);
}

// `view` is a buffer view, or the extension that says where its compressed form lies.
static GBytes *cut_from_buffer(Gltf *gltf, Part view) {
    Part buffer = part_follow(view, "buffer", TABLE_BUFFERS);
    size_t offset = part_size(view, "byteOffset", 0), size = part_size(view, "byteLength", 0);
    if (!part_require(view, "buffer") || !part_ok(view)) {
        return NULL;
    }
    if (!gltf->buffers[buffer.index]) {
        gltf->buffers[buffer.index] = load_buffer(gltf, buffer);
    }
    GBytes *bytes = gltf->buffers[buffer.index];
    if (!bytes) {
        return NULL;
    }
    size_t available = g_bytes_get_size(bytes);
    if (offset + size <= available) {
        return g_bytes_new_from_bytes(bytes, offset, size);
    }
    size_t declared = part_size(buffer, "byteLength", 0);
    if (available < declared) {
        const char *uri = part_string(buffer, "uri", "data:");
        part_record_fault(buffer, ERROR_INVALID, "%s is cut short: it has %zu of %zu bytes",
                          is_data_uri(uri) ? "the data" : uri, available, declared);
    }
    part_record_fault(view, ERROR_INVALID, "it ends at byte %zu of a buffer that has %zu",
                      offset + size, available);
    return NULL;
}

GBytes *gltf_view_bytes(Gltf *gltf, Part view) {
    // A compressed view's own buffer is only a fallback, and often has no data.
    Part meshopt = part_extension(view, "EXT_meshopt_compression");
    if (!meshopt.json) {
        return cut_from_buffer(gltf, view);
    }
    GBytes **decoded = &gltf->views[view.index];
    if (!*decoded) {
        g_autoptr(GBytes) compressed = cut_from_buffer(gltf, meshopt);
        *decoded = compressed ? gltf_meshopt_decode(meshopt, compressed) : NULL;
    }
    return *decoded ? g_bytes_ref(*decoded) : NULL;
}

static const char *load_image(Gltf *gltf, Part image) {
    const char *uri = part_string(image, "uri", NULL);
    if (uri && !is_data_uri(uri)) {
        g_autofree char *name = file_name(gltf, uri);
        return source_add_image(gltf->source, gltf->source->main, name, gltf->model);
    }
    if (!uri && !part_require(image, "bufferView")) {
        return NULL;
    }
    g_autoptr(GBytes) bytes =
        uri ? decode_data_uri(image, uri)
            : gltf_view_bytes(gltf, part_follow(image, "bufferView", TABLE_BUFFER_VIEWS));
    g_autofree char *place = g_strdup_printf("images[%zu]", image.index);
    return bytes ? model_add_image(gltf->model, bytes, part_string(image, "name", place)) : NULL;
}

const char *gltf_image_asset(Gltf *gltf, Part image) {
    if (!gltf->images[image.index]) {
        const char *asset = load_image(gltf, image);
        gltf->images[image.index] = asset ? asset : "";
    }
    return *gltf->images[image.index] ? gltf->images[image.index] : NULL;
}
