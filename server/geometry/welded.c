#include "geometry/welded.h"

#include "geometry/numbering.h"

// Seams that were computed twice, as at 0 and 360 degrees, meet only to within rounding.
enum { POSITION_BITS = 21, UV_BITS = 16 };

static Key key_on_grid(Vec3 point, double cell) {
    return key_of_point(VEC3(round(point.x / cell), round(point.y / cell), round(point.z / cell)));
}

static uint32_t color_key(const uint8_t *colors, size_t index) {
    const uint8_t *rgb = colors ? colors + index * 3 : (const uint8_t[3]){0};
    return (uint32_t)(rgb[0] << 16 | rgb[1] << 8 | rgb[2]);
}

static void join_triangles(Welded *welded, const Box *bounds) {
    const Mesh *source = welded->source;
    double cell = ldexp(1, ilogb(greater(1e-30, vec3_largest(box_size(bounds)))) - POSITION_BITS);
    g_auto(Numbering) places = {0};
    g_autofree uint32_t *place_of = g_new0(uint32_t, source->vertex_count); // plus one
    uint32_t *indices = g_new(uint32_t, source->element_count * 3);
    uint32_t *faces = g_new(uint32_t, source->element_count);
    size_t count = 0;
    for (size_t triangle = 0; triangle < source->element_count; triangle++) {
        if (!mesh_element_exists(source, triangle)) {
            continue;
        }
        uint32_t *at = indices + count * 3;
        for (size_t i = 0; i < 3; i++) {
            uint32_t *place = &place_of[mesh_vertex(source, triangle, i)];
            if (!*place) {
                Vec3 position = mesh_corner(source, triangle, i);
                *place = 1 + numbering_add(&places, key_on_grid(position, cell));
            }
            at[i] = *place - 1;
        }
        faces[count] = (uint32_t)triangle;
        count += at[0] != at[1] && at[1] != at[2] && at[2] != at[0];
    }
    welded->mesh =
        (Mesh){TOPOLOGY_TRIANGLES, places.keys.count, count, .indices = indices, .faces = faces};
}

// Also drops the points that only dropped triangles used.
static void place_points(Welded *welded, const Box *bounds, Vec3 stretch) {
    Mesh *mesh = &welded->mesh;
    Affine fit = affine_scaling(stretch);
    welded->unit = greater(1e-200, vec3_largest(affine_direction(&fit, box_size(bounds))));
    fit = affine_scaling(vec3_scale(stretch, 1 / welded->unit));
    g_autofree uint32_t *point_of = g_new0(uint32_t, mesh->vertex_count); // plus one
    float *positions = g_new(float, mesh->vertex_count * 3);
    uint32_t *indices = (uint32_t *)mesh->indices;
    mesh->positions = positions;
    mesh->vertex_count = 0;
    for (size_t corner = 0; corner < mesh->element_count * 3; corner++) {
        uint32_t *point = &point_of[indices[corner]];
        if (!*point) {
            Vec3 at = mesh_corner(welded->source, mesh->faces[corner / 3], corner % 3);
            at = affine_direction(&fit, vec3_sub(at, bounds->min));
            for (size_t i = 0; i < 3; i++) {
                positions[mesh->vertex_count * 3 + i] = (float)at.at[i];
            }
            *point = (uint32_t)++mesh->vertex_count;
        }
        indices[corner] = *point - 1;
    }
}

// Numbers the pairs of a vertex's UV and `earlier`. Without `uvs`, that is the number.
static uint32_t number_uv(Numbering *numbering, const float *uvs, size_t vertex, uint32_t earlier) {
    if (!uvs) {
        return earlier;
    }
    Key key = key_on_grid(VEC3(uvs[vertex * 2], uvs[vertex * 2 + 1], 0), 1.0 / (1 << UV_BITS));
    key.c = earlier;
    return numbering_add(numbering, key);
}

static void number_looks(Welded *welded) {
    const Mesh *source = welded->source, *mesh = &welded->mesh;
    g_auto(Numbering) uvs = {0};
    g_auto(Numbering) looks = {0};
    g_autofree uint32_t *look_of = g_new0(uint32_t, source->vertex_count); // plus one
    welded->looks = g_new(uint32_t, mesh->element_count * 3);
    for (size_t corner = 0; corner < mesh->element_count * 3; corner++) {
        size_t vertex = welded_vertex(welded, corner);
        if (!look_of[vertex]) {
            Key key = {mesh->indices[corner], color_key(source->colors, vertex)};
            key.b |= source->opacities ? (uint32_t)source->opacities[vertex] << 24 : 0;
            key.c = number_uv(&uvs, source->uvs2, vertex, number_uv(&uvs, source->uvs, vertex, 0));
            look_of[vertex] = 1 + numbering_add(&looks, key);
        }
        welded->looks[corner] = look_of[vertex] - 1;
    }
    welded->look_count = looks.keys.count;
}

static void number_wedges(Welded *welded, const uint32_t *groups) {
    const Mesh *source = welded->source, *mesh = &welded->mesh;
    g_auto(Numbering) wedges = {0};
    welded->wedges = g_new(uint32_t, mesh->element_count * 3);
    for (size_t corner = 0; corner < mesh->element_count * 3; corner++) {
        size_t face = mesh_face(source, mesh->faces[corner / 3]);
        Key key = {welded->looks[corner], color_key(source->face_colors, face),
                   groups ? groups[face] : 0};
        welded->wedges[corner] =
            groups || source->face_colors ? numbering_add(&wedges, key) : key.a;
        if (welded->wedges[corner] == welded->wedge_corners.count) {
            list_push(&welded->wedge_corners, (uint32_t)corner);
        }
    }
}

Welded *welded_new(const Mesh *source, const uint32_t *groups, Vec3 stretch) {
    Welded *welded = g_new0(Welded, 1);
    welded->source = source;
    Box bounds = mesh_bounds(source, NULL, NULL);
    join_triangles(welded, &bounds);
    place_points(welded, &bounds, stretch);
    welded->fans =
        fans_new(welded->mesh.indices, welded->mesh.element_count * 3, welded->mesh.vertex_count);
    number_looks(welded);
    number_wedges(welded, groups);
    welded->tree = mesh_tree_new(&welded->mesh, &(Box){VEC3(0, 0, 0), VEC3(1, 1, 1)});
    return welded;
}

void welded_free(Welded *welded) {
    if (!welded) {
        return;
    }
    mesh_tree_free(welded->tree);
    g_free((void *)welded->mesh.positions);
    g_free((void *)welded->mesh.indices);
    g_free((void *)welded->mesh.faces);
    fans_clear(&welded->fans);
    g_free(welded->looks);
    g_free(welded->wedges);
    list_free(&welded->wedge_corners);
    g_free(welded);
}
