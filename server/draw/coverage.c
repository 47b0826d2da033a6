#include "draw/coverage.h"

#include "draw/cull.h"
#include "draw/footprint.h"

enum { LEVELS = 3 };

// In pixels, with z = 0. It is infinite if the volume reaches behind the eye.
static Box project(const Volume *volume, const Camera *camera) {
    Footprint footprint = footprint_of_box(camera, &volume->bounds, NULL);
    bool has_strokes = volume->traits & (TRAIT_STROKES | TRAIT_ON_TOP_STROKES);
    double reach = has_strokes ? stroke_reach(volume->is_item ? (const Item *)volume : NULL) : 1;
    if (!camera->orthographic && !(footprint.depth > 0)) {
        return (Box){VEC3(-INFINITY, -INFINITY, 0), VEC3(INFINITY, INFINITY, 0)};
    }
    return (Box){VEC3(footprint.low[ALONG_X] - reach, footprint.low[ALONG_Y] - reach, 0),
                 VEC3(footprint.high[ALONG_X] + reach + 1, footprint.high[ALONG_Y] + reach + 1, 0)};
}

static void cover(const Volume *volume, const Camera *camera, int levels, Box *covered) {
    if (!volume) {
        return;
    }
    Box seen = project(volume, camera);
    if (volume->is_item || levels == 0) {
        box_add_box(covered, &seen);
    } else if (!box_contains(covered, &seen)) {
        for (int i = 0; i < BRANCH_WIDTH; i++) {
            cover(((const Branch *)volume)->children[i], camera, levels - 1, covered);
        }
    }
}

static void fit_span(double low, double high, int whole, int *start, int *size) {
    *start = (int)floor(CLAMP(low, 0, whole));
    *size = MAX((int)ceil(CLAMP(high, 0, whole)) - *start, 0);
}

Region coverage_region(const Volume *volume, const Camera *camera) {
    Box covered = BOX_EMPTY;
    cover(volume, camera, LEVELS, &covered);
    Region region;
    fit_span(covered.min.x, covered.max.x, camera->width, &region.x, &region.width);
    fit_span(covered.min.y, covered.max.y, camera->height, &region.y, &region.height);
    return region;
}
