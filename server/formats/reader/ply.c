// Stanford PLY: meshes and point clouds.
//
// assimp hangs on a file that is cut short, trusts its indices, and drops what is given per face.
// So it gets a checked copy, in the one layout that it reads reliably.

#include "base/json_writer.h"
#include "formats/reader/assimp_bridge.h"
#include "formats/reader/ply_body.h"
#include "formats/reader/readers.h"

G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN);

static GString *tidy_copy(TextLines *input, const PlyHeader *header, bool *is_unshared,
                          Model *model, Error *error) {
    g_auto(PlyBody) body = {0};
    if (!ply_body_read(input, header, &body, model, error)) {
        return NULL;
    }
    *is_unshared = body.is_unshared;
    // assimp may take a body's first byte for the end of a line, so a byte of filler leads.
    GString *copy = g_string_new("ply\nformat binary_little_endian 1.0\n"
                                 "element edge 1\nproperty uchar filler\n");
    g_string_append_printf(copy, "%send_header\n-", body.declarations->str);
    g_string_append_len(copy, (const char *)body.vertices.items,
                        (gssize)(body.vertices.count * sizeof(float)));
    g_string_append_len(copy, (const char *)body.faces.items,
                        (gssize)(body.faces.count * sizeof(uint32_t)));
    return copy;
}

static void add_shape(const Source *source, const PlyHeader *header, Shape *shape, Model *model) {
    g_autoptr(GString) fields = g_string_new(NULL);
    if (header->texture_count > 1) {
        model_warn(model, "the file's %zu textures are left out; only a single one is supported",
                   header->texture_count);
    } else if (header->texture && shape->kind == SHAPE_MESH && shape->attributes[ATTRIBUTE_UVS]) {
        const char *asset = source_add_image(source, source->main, header->texture, model);
        if (asset) {
            json_put_string(fields, "texture", asset);
        }
    } else if (header->texture) {
        model_warn(model, "the texture '%s' is left out: it needs faces with UVs", header->texture);
    }
    g_autofree char *name = g_path_get_basename(source->main->path);
    shape_add(shape, model, MODEL_TOP, name, fields);
}

bool ply_read(const Source *source, Model *model, Error *error) {
    g_autoptr(GBytes) text = text_decode(source->main->bytes);
    g_auto(TextLines) input = text_lines(text);
    g_auto(PlyHeader) header = {0};
    if (!ply_header_read(&input, &header, error)) {
        return false;
    }
    bool is_unshared = false;
    GString *copy = tidy_copy(&input, &header, &is_unshared, model, error);
    if (!copy) {
        return false;
    }
    g_autoptr(AssimpScene) scene = assimp_read(copy->str, copy->len, "ply", error);
    g_string_free(copy, true);
    if (!scene) {
        return false;
    }
    assimp_check_precision(scene, model);
    for (ShapeKind kind = SHAPE_MESH; scene->mNumMeshes > 0 && kind >= SHAPE_POINTS; kind--) {
        g_auto(Shape) shape = {0};
        if (assimp_get_shape(scene->mMeshes[0], kind, &shape)) {
            if (is_unshared && kind != SHAPE_POINTS) {
                shape_weld(&shape);
            }
            add_shape(source, &header, &shape, model);
        }
    }
    return true;
}
