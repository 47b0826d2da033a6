#include "formats/reader/draco_bridge.h"

#include <draco/compression/decode.h>

struct Draco {
    std::unique_ptr<draco::PointCloud> points; // a mesh is one too
};

Draco *draco_decode(const void *data, size_t size, char **reason) {
    try {
        draco::DecoderBuffer buffer;
        buffer.Init(static_cast<const char *>(data), size);
        auto decoded = draco::Decoder().DecodePointCloudFromBuffer(&buffer);
        if (decoded.ok()) {
            return new Draco{std::move(decoded).value()};
        }
        *reason = g_strdup(decoded.status().error_msg());
    } catch (const std::bad_alloc &) {
        *reason = nullptr;
    } catch (const std::exception &exception) {
        *reason = g_strdup(exception.what());
    }
    return nullptr;
}

void draco_free(Draco *draco) {
    delete draco;
}

size_t draco_vertex_count(const Draco *draco) {
    return draco->points->num_points();
}

uint32_t *draco_indices(const Draco *draco, size_t *count) {
    const auto *mesh = dynamic_cast<const draco::Mesh *>(draco->points.get());
    *count = mesh ? size_t{mesh->num_faces()} * 3 : 0;
    uint32_t *indices = g_new(uint32_t, *count);
    for (size_t i = 0; i < *count; i++) {
        indices[i] = mesh->face(draco::FaceIndex(i / 3))[i % 3].value();
    }
    return indices;
}

float *draco_attribute(Draco *draco, size_t id, size_t width, bool normalized) {
    int place = id <= UINT32_MAX ? draco->points->GetAttributeIdByUniqueId(id) : -1;
    draco::PointAttribute *attribute = place < 0 ? nullptr : draco->points->attribute(place);
    if (!attribute || attribute->num_components() != width) {
        return nullptr;
    }
    attribute->set_normalized(normalized);
    size_t count = draco_vertex_count(draco);
    float *values = g_new(float, count *width);
    for (size_t i = 0; i < count; i++) {
        if (!attribute->ConvertValue(attribute->mapped_index(draco::PointIndex(i)),
                                     values + i * width)) {
            g_free(values);
            return nullptr;
        }
    }
    return values;
}
