#include "query/raycast.h"

#include <stdlib.h>

typedef struct {
    Ray ray;
    bool all;
    Hits hits;
} Cast;

static Hit describe(const Item *item, const Ray *ray, const MeshHit *found) {
    const Mesh *mesh = &item->geometry->mesh;
    Hit hit = {.item = item,
               .distance = found->at.distance,
               .position = vec3_along(ray->origin, ray->direction, found->at.distance),
               .face = found->triangle,
               .has_uv = mesh->uvs != NULL};
    Vec3 corners[3], smooth = {0};
    double nearest = INFINITY;
    for (size_t corner = 0; corner < 3; corner++) {
        size_t vertex = mesh_vertex(mesh, hit.face, corner);
        double weight = found->at.weights[corner];
        corners[corner] = affine_point(&item->world, mesh_corner(mesh, hit.face, corner));
        double gap = vec3_length(vec3_sub(corners[corner], hit.position));
        if (gap < nearest) {
            nearest = gap;
            hit.vertex = vertex;
        }
        if (mesh->normals) {
            smooth = vec3_along(smooth, vec3_from_floats(mesh->normals + vertex * 3), weight);
        }
        for (size_t i = 0; mesh->uvs && i < 2; i++) {
            hit.uv[i] += weight * mesh->uvs[vertex * 2 + i];
        }
    }
    hit.normal = vec3_scale(affine_normal(&item->world, smooth), found->at.front ? 1 : -1);
    if (!(vec3_length(hit.normal) > 0)) {
        Vec3 flat = vec3_unit(
            vec3_cross(vec3_sub(corners[1], corners[0]), vec3_sub(corners[2], corners[0])));
        hit.normal = vec3_scale(flat, vec3_dot(flat, ray->direction) < 0 ? 1 : -1);
    }
    hit.normal = vec3_add(hit.normal, VEC3(0, 0, 0)); // no negative zeros
    return hit;
}

// Ties go by path, since the order of the tree has a history.
static int compare_hits(const void *first, const void *second) {
    const Hit *a = first, *b = second;
    if (a->distance != b->distance) {
        return a->distance < b->distance ? -1 : 1;
    }
    return (a->item->path->hash > b->item->path->hash) -
           (a->item->path->hash < b->item->path->hash);
}

static void cast_at_item(Cast *cast, const Item *item) {
    static const Sides DRAWN[] = {
        [CULL_BACK] = SIDE_FRONT, [CULL_FRONT] = SIDE_BACK, [CULL_NONE] = SIDE_BOTH};
    MeshHit found;
    if (!item->pickable || item->geometry->mesh.topology != TOPOLOGY_TRIANGLES ||
        !mesh_tree_raycast(geometry_tree(item->geometry), &item->world, cast->ray,
                           DRAWN[item->cull], &found)) {
        return;
    }
    Hit hit = describe(item, &cast->ray, &found);
    if (cast->all || cast->hits.count == 0) {
        list_push(&cast->hits, hit);
    } else if (compare_hits(&hit, cast->hits.items) < 0) {
        cast->hits.items[0] = hit;
    }
    cast->ray.far = cast->all ? cast->ray.far : hit.distance;
}

// Nearer children go first, so that a hit spares the farther ones from building their trees.
static void cast_at(Cast *cast, const Volume *volume) {
    if (volume->is_item) {
        cast_at_item(cast, (const Item *)volume);
        return;
    }
    struct {
        const Volume *volume;
        double entry;
    } crossed[BRANCH_WIDTH];
    int count = 0;
    for (int i = 0; i < BRANCH_WIDTH; i++) {
        const Volume *child = ((const Branch *)volume)->children[i];
        double entry = 0;
        if (child && ray_hits_box(&cast->ray, &child->bounds, &entry)) {
            int at = count++;
            for (; at > 0 && crossed[at - 1].entry > entry; at--) {
                crossed[at] = crossed[at - 1];
            }
            crossed[at].volume = child;
            crossed[at].entry = entry;
        }
    }
    for (int i = 0; i < count && crossed[i].entry <= cast->ray.far; i++) {
        cast_at(cast, crossed[i].volume);
    }
}

Hits query_raycast(const Snapshot *snapshot, Ray ray, bool all) {
    Cast cast = {ray, all};
    if (snapshot->root) {
        cast_at(&cast, snapshot->root);
    }
    if (cast.hits.count > 1) {
        qsort(cast.hits.items, cast.hits.count, sizeof(Hit), compare_hits);
    }
    return cast.hits;
}
