#include "query/raycast.h"

#include <stdlib.h>

#include "query/kept.h"

typedef struct {
    Cast cast;
    Hits hits;
} Search;

// Of caps in one plane the smaller is drawn. Other ties go by path, since the order of the tree has
// a history.
static int compare_hits(const void *first, const void *second) {
    const Hit *a = first, *b = second;
    if (a->distance != b->distance) {
        return a->distance < b->distance ? -1 : 1;
    }
    if (a->cap_area != b->cap_area) {
        return a->cap_area < b->cap_area ? -1 : 1;
    }
    uint64_t names[] = {placed_hash(a->of.item, &a->of.trail),
                        placed_hash(b->of.item, &b->of.trail)};
    return (names[0] > names[1]) - (names[0] < names[1]);
}

static Verdict crosses(void *data, const Box *box, const Item *item,
                       unsigned *notes G_GNUC_UNUSED) {
    const Search *search = data;
    return (!item || item->pickable) && ray_hits_box(&search->cast.ray, box, &(double){0})
               ? VISIT_CONTINUE
               : VISIT_PRUNE;
}

// False if the ray passes through nothing that is kept of the instance.
static bool shorten_to_kept(const Placed *placed, Ray *ray) {
    Kept kept = kept_of(placed);
    double span[] = {ray->near, ray->far};
    bool passes = kept_span(&kept, ray->origin, ray->direction, span);
    ray->near = span[0];
    ray->far = span[1];
    return passes;
}

// To the plane itself, so that all of its caps tie.
static double distance_to_cap(const Placed *placed, const Ray *ray) {
    const HalfSpace *plane = &placed->cut.section->planes[placed->cut.cap - 1].kept;
    return -half_space_height(plane, ray->origin) / vec3_dot(plane->normal, ray->direction);
}

static Verdict try_shape(void *data, const Placed *placed) {
    static const Sides DRAWN[] = {
        [CULL_BACK] = SIDE_FRONT, [CULL_FRONT] = SIDE_BACK, [CULL_NONE] = SIDE_BOTH};
    Search *search = data;
    Ray *ray = &search->cast.ray;
    Ray kept = *ray;
    MeshHit found;
    if (!shorten_to_kept(placed, &kept) ||
        !mesh_tree_raycast(geometry_tree(placed->item->geometry), &placed->world, kept,
                           DRAWN[placed_cull(placed)], &found)) {
        return VISIT_CONTINUE;
    }
    Hit hit = hit_on(placed, found.triangle, found.at.weights, ray->direction);
    hit.distance = placed->cut.cap ? distance_to_cap(placed, ray) : found.at.distance;
    hit.position = vec3_along(ray->origin, ray->direction, hit.distance);
    if (search->cast.all || search->hits.count == 0) {
        list_push(&search->hits, hit);
    } else if (compare_hits(&hit, search->hits.items) < 0) {
        search->hits.items[0] = hit;
    }
    // Other caps in the plane lie off it by the rounding of their own floats.
    double reach = hit.distance * (placed->cut.cap ? 1.001 : 1);
    ray->far = search->cast.all ? ray->far : lesser(ray->far, reach);
    return VISIT_CONTINUE;
}

// A shape in several parts has been hit once in each.
static Hits first_on_each_instance(Hits *hits) {
    g_autoptr(GHashTable) seen = g_hash_table_new(identity_hash, identity_equal);
    Hits kept = {0};
    LIST_EACH (hit, hits) {
        if (g_hash_table_add(seen, &hit->of)) {
            list_push(&kept, *hit);
        }
    }
    list_free(hits);
    return kept;
}

Hits query_raycast(const Snapshot *snapshot, const Cast *cast) {
    Search search = {*cast};
    // Nearer boxes go first, so that a hit spares the farther ones from building their trees.
    visit_shown(snapshot,
                &(Visitor){&search, .bounds = crosses, .shape = try_shape, .eye = cast->eye,
                           .along = cast->ray.direction, .only = cast->traits});
    if (search.hits.count < 2) {
        return search.hits;
    }
    qsort(search.hits.items, search.hits.count, sizeof(Hit), compare_hits);
    return first_on_each_instance(&search.hits);
}
