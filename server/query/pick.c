#include "query/pick.h"

#include "draw/cull.h"
#include "flat/cutaway.h"
#include "query/nearby.h"
#include "query/raycast.h"

static bool find_face(const Nearby *nearby, Hit *hit) {
    const Camera *camera = nearby->camera;
    Hits hits =
        query_raycast(nearby->snapshot, &(Cast){camera_ray(camera, nearby->x, nearby->y),
                                                &camera->pose, faces_of_layer(nearby->on_top)});
    bool found = hits.count > 0;
    if (found) {
        *hit = hits.items[0];
    }
    list_free(&hits);
    return found;
}

static bool find_in_layer(Nearby *nearby, Hit *hit) {
    nearby->sought = SEEK_STROKES;
    if (query_nearby(nearby, hit) || find_face(nearby, hit)) {
        return true;
    }
    nearby->sought = SEEK_OUTLINES;
    return nearby->radius > 0 && query_nearby(nearby, hit);
}

// With no radius the search widens until it finds something, so that it stays quick in a fine mesh.
static void snap(Nearby *nearby, Snap kind, Hit *hit) {
    const Identity instance = hit->of;
    double widest = nearby->radius > 0 ? nearby->radius
                                       : 4.0 * (nearby->camera->width + nearby->camera->height);
    nearby->sought = kind == SNAP_VERTEX ? SEEK_VERTICES : SEEK_EDGES;
    nearby->within = nearby->radius > 0 ? NULL : &instance;
    nearby->radius = 1;
    bool found = false;
    while (!found && nearby->radius > 0) {
        double reach = nearby->radius = lesser(nearby->radius, widest);
        found = query_nearby(nearby, hit);
        nearby->radius = reach < widest ? reach * 4 : 0;
    }
    nearby->within = NULL;
    hit->snapped = found ? kind : SNAP_NONE;
}

bool query_pick(const Snapshot *snapshot, const Camera *camera, const Pick *pick, Hit *hit) {
    Nearby nearby = {snapshot, camera, pick->x, pick->y, pick->radius, .on_top = true};
    bool found = find_in_layer(&nearby, hit);
    if (!found) {
        nearby.on_top = false;
        found = find_in_layer(&nearby, hit);
    }
    if (found && pick->snap != SNAP_NONE) {
        snap(&nearby, pick->snap, hit);
    }
    return found;
}

static Verdict prepare(void *frustum, const Box *box, const Item *item, unsigned *inside) {
    // A smaller mesh's tree takes no longer to build than a pick's round trip.
    enum { MANY_ELEMENTS = 5000 };
    if (!frustum_reaches(frustum, box, 0, inside)) {
        return VISIT_PRUNE;
    }
    if (item && item->pickable && item->geometry->elements > MANY_ELEMENTS) {
        geometry_tree(item->geometry);
    }
    return item ? VISIT_PRUNE : VISIT_CONTINUE;
}

void query_prepare_picks(const Snapshot *snapshot, const Camera *camera) {
    Region whole = {0, 0, camera->width, camera->height};
    Frustum frustum = frustum_new(camera, camera_window(camera, whole, 0));
    visit_shown(snapshot, &(Visitor){&frustum, .bounds = prepare});
}
