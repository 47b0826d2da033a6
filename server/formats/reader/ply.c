// Stanford PLY: meshes and point clouds.

#include <string.h>

#include "base/json_writer.h"
#include "base/limits.h"
#include "formats/reader/ply_body.h"
#include "formats/reader/readers.h"
#include "formats/reader/scanned.h"
#include "geometry/math3d.h"

// Makes the positions floats. Those of a survey lie too far out for that, so they are counted from
// the point that this returns.
static Vec3 narrow_positions(PlyBody *body) {
    Box box = BOX_EMPTY;
    for (size_t i = 0; i < body->positions.count; i += 3) {
        Vec3 point = vec3_from(body->positions.items + i);
        if (vec3_length(point) < LIMIT_MAGNITUDE) {
            box_add_point(&box, point);
        }
    }
    const double far = 64; // times its size, which costs six bits of a float
    bool is_far = vec3_length(box_center(&box)) > far * vec3_length(box_size(&box)) &&
                  vec3_length(box_size(&box)) > 0;
    Vec3 origin = is_far ? box_center(&box) : VEC3(0, 0, 0);
    PlyFloats *narrow = &body->attributes[ATTRIBUTE_POSITIONS];
    list_reserve(narrow, body->positions.count);
    for (size_t i = 0; i < body->positions.count; i++) {
        narrow->items[narrow->count++] = (float)(body->positions.items[i] - origin.at[i % 3]);
    }
    list_free(&body->positions);
    return origin;
}

// Scanners agree on no scale, so the strongest return is white.
static void shade_by_intensity(PlyBody *body) {
    double least = 0, most = -INFINITY;
    LIST_EACH (intensity, &body->intensities) {
        if (isfinite(*intensity)) {
            least = lesser(least, *intensity);
            most = greater(most, *intensity);
        }
    }
    for (size_t i = 0; most > least && i < 3 * body->intensities.count; i++) {
        double grey = (body->intensities.items[i / 3] - least) / (most - least);
        list_push(&body->attributes[ATTRIBUTE_COLORS],
                  (float)(round(grey * UINT8_MAX) / UINT8_MAX));
    }
}

// The values of each corner's vertex.
static float *gather(const PlyFloats *values, size_t width, const PlyIndices *corners) {
    float *gathered = values->count ? g_new(float, corners->count *width) : NULL;
    for (size_t i = 0; gathered && i < corners->count; i++) {
        memcpy(gathered + i * width, values->items + corners->items[i] * width,
               width * sizeof(float));
    }
    return gathered;
}

static Shape shape_of(PlyBody *body, ShapeKind kind) {
    PlyIndices *corners = &body->corners[kind];
    PlyFloats *own = body->corner_attributes;
    bool is_unshared =
        kind == SHAPE_MESH && own[ATTRIBUTE_COLORS].count + own[ATTRIBUTE_UVS].count > 0;
    Shape shape = {kind,
                   is_unshared ? corners->count : body->attributes[ATTRIBUTE_POSITIONS].count / 3,
                   corners->count};
    for (Attribute a = 0; a < ATTRIBUTE_COUNT; a++) {
        const PlyFloats *shared = &body->attributes[a];
        shape.attributes[a] = !is_unshared ? g_memdup2(shared->items, shared->count * sizeof(float))
                              : own[a].count ? g_steal_pointer(&own[a].items)
                                             : gather(shared, attribute_width(a), corners);
    }
    shape.indices = g_steal_pointer(&corners->items);
    if (is_unshared) {
        for (size_t i = 0; i < shape.index_count; i++) {
            shape.indices[i] = (uint32_t)i;
        }
        shape_weld(&shape);
    }
    scanned_mend(&shape);
    return shape;
}

static void add_shape(const Source *source, const PlyHeader *header, Shape *shape, GString *fields,
                      Model *model) {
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
    g_auto(PlyBody) body = {0};
    if (!ply_body_read(&input, &header, &body, model, error)) {
        return false;
    }
    Vec3 origin = narrow_positions(&body);
    shade_by_intensity(&body);
    bool is_cloud = body.corners[SHAPE_MESH].count + body.corners[SHAPE_LINES].count == 0;
    for (ShapeKind kind = SHAPE_MESH; kind >= SHAPE_POINTS; kind--) {
        if (body.corners[kind].count == 0 && !(is_cloud && kind == SHAPE_POINTS)) {
            continue;
        }
        g_auto(Shape) shape = shape_of(&body, kind);
        g_autoptr(GString) fields = g_string_new(NULL);
        if (vec3_length(origin) > 0) {
            json_put_numbers(fields, "translation", origin.at, 3);
        }
        if (kind == SHAPE_MESH && shape.index_count > 3 * body.face_sizes.count) {
            shape_put_array(model, fields, "face_sizes", "u32",
                            g_steal_pointer(&body.face_sizes.items),
                            body.face_sizes.count * sizeof(uint32_t));
        }
        add_shape(source, &header, &shape, fields, model);
    }
    return true;
}
