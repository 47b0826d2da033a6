// KHR_draco_mesh_compression: decodes a primitive into the accessors that it names.

#include "formats/reader/draco_bridge.h"
#include "formats/reader/gltf.h"
#include "formats/reader/sandbox.h"

static void decode_attribute(Gltf *gltf, Draco *draco, Part accessor, size_t id, const char *name) {
    size_t width = gltf_accessor_width(accessor);
    // Such a type is refused when it is read, if it ever is.
    if (!accessor.json || width == 0) {
        return;
    }
    float *values = draco_attribute(draco, id, width, part_flag(accessor, "normalized"));
    if (!values && draco_vertex_count(draco) > 0) {
        part_record_fault(accessor, ERROR_INVALID,
                          "the Draco data has no attribute %zu with %zu numbers a vertex, for %s",
                          id, width, name);
        return;
    }
    g_hash_table_insert(gltf->decoded, GSIZE_TO_POINTER(accessor.index), values);
    // The encoder merges and splits vertices, and some exporters give the count from before.
    part_set_size(accessor, "count", draco_vertex_count(draco));
}

bool gltf_draco_decode(Gltf *gltf, Part primitive, Shape *shape) {
    g_hash_table_remove_all(gltf->decoded);
    Part extension = part_extension(primitive, "KHR_draco_mesh_compression");
    if (!extension.json || !part_require(extension, "bufferView")) {
        return false;
    }
    Part view = part_follow(extension, "bufferView", TABLE_BUFFER_VIEWS);
    g_autoptr(GBytes) bytes = gltf_view_bytes(gltf, view);
    if (!bytes) {
        return false;
    }
    g_autofree char *reason = NULL;
    g_autoptr(Draco) draco =
        draco_decode(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), &reason);
    if (!draco && !reason) {
        sandbox_exit_for_memory();
    }
    if (!draco) {
        return part_fail(view, "its Draco data is damaged: %s", reason);
    }
    Part attributes = part_object(primitive, "attributes");
    Part ids = part_object(extension, "attributes");
    for (Part id = part_first_member(ids); id.json; id = part_next(id)) {
        const char *name = id.json->string;
        decode_attribute(gltf, draco, part_follow(attributes, name, TABLE_ACCESSORS),
                         part_size(ids, name, 0), name);
    }
    if (shape->kind != SHAPE_POINTS) {
        shape->indices = draco_indices(draco, &shape->index_count);
    }
    return true;
}
