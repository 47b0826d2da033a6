// The instances that reach into a rectangle of a picture, whatever hides them.
#include "base/sort.h"
#include "draw/cull.h"
#include "query/kept.h"
#include "query/pick.h"

typedef struct {
    Region region;
    Frustum whole;
    Identities found;

    // Of the instance at hand.
    const Placed *placed;
    Kept kept;
    Frustum widened; // by its strokes
    bool touches;
} Search;

static bool try_element(void *data, size_t element) {
    Search *search = data;
    Vec3 corners[MOST_KEPT_CORNERS];
    size_t count = placed_corners(search->placed, element, corners);
    LIST_EACH (half, &search->kept) {
        count = corners_clip(half, corners, count);
    }
    for (size_t i = 0; i < count; i++) {
        corners[i] = vec3_sub(corners[i], search->whole.camera->pose.origin);
    }
    for (int i = 0; i < PLANE_COUNT; i++) {
        const Plane *plane = &search->widened.planes[i];
        count = corners_clip(&(HalfSpace){plane->normal, plane->offset}, corners, count);
    }
    search->touches = count > 0;
    return !search->touches;
}

static bool comes_near(void *data, const Box *box) {
    const Search *search = data;
    return frustum_reaches(&search->widened, box, 0, &(unsigned){0}) &&
           !section_removes(search->placed->cut.section, box);
}

static Verdict may_touch(void *data, const Box *box, const Item *item, unsigned *inside) {
    const Search *search = data;
    return (!item || item->pickable) &&
                   frustum_reaches(&search->whole, box, stroke_reach(item), inside)
               ? VISIT_CONTINUE
               : VISIT_PRUNE;
}

static Verdict try_shape(void *data, const Placed *placed) {
    Search *search = data;
    const Item *item = placed->item;
    const Camera *camera = search->whole.camera;
    unsigned inside = 0;
    frustum_reaches(&search->whole, &placed->bounds, 0, &inside);
    search->touches = inside == ALL_PLANES && !placed->cut.planes;
    if (!search->touches) {
        double margin =
            stroke_width(&item->material->appearance, item->geometry->mesh.topology) / 2;
        search->placed = placed;
        search->kept = kept_of(placed);
        search->widened = frustum_new(camera, camera_window(camera, search->region, margin));
        mesh_tree_search(geometry_tree(item->geometry), &placed->world, comes_near, try_element,
                         search);
    }
    if (search->touches) {
        list_push(&search->found, (Identity){item, placed->trail});
    }
    return VISIT_CONTINUE;
}

Identities query_region(const Snapshot *snapshot, const Camera *camera, Region region) {
    Search search = {region, frustum_new(camera, camera_window(camera, region, 0))};
    visit_shown(snapshot,
                &(Visitor){&search, .bounds = may_touch, .shape = try_shape, .eye = &camera->pose});
    const Identity *found = search.found.items;
    g_autofree SortEntry *order = g_new(SortEntry, search.found.count);
    for (size_t i = 0; i < search.found.count; i++) {
        order[i] = (SortEntry){placed_hash(found[i].item, &found[i].trail), i};
    }
    sort_by_key(order, search.found.count);
    Identities distinct = {0};
    for (size_t i = 0; i < search.found.count; i++) {
        if (i == 0 || !identity_equal(&found[order[i].index], &found[order[i - 1].index])) {
            list_push(&distinct, found[order[i].index]);
        }
    }
    list_free(&search.found);
    return distinct;
}
