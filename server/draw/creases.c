#include "draw/creases.h"

enum { MOST_PIXELS = 1 << 20, RADII_A_SIDE = 16 };

bool snapshot_has_creases(const Snapshot *snapshot) {
    return snapshot->ambient_occlusion > 0 && snapshot->root &&
           snapshot->root->traits & TRAIT_FACES;
}

Creases creases_plan(const Camera *camera) {
    int scale = MAX(2, (int)ceil(sqrt((double)camera->width * camera->height / MOST_PIXELS)));
    scale = MAX(scale, (MAX(camera->width, camera->height) - 1) / LARGEST_TILE_SIDE + 1);
    int width = (camera->width + scale - 1) / scale, height = (camera->height + scale - 1) / scale;
    return (Creases){camera_resized(camera, width, height), scale,
                     MAX(MIN(width, height) / RADII_A_SIDE, 2)};
}

int creases_reach(const Camera *camera) {
    Creases creases = creases_plan(camera);
    return (creases.radius + CREASE_BLUR + 1) * creases.scale;
}

Region creases_region(const Creases *creases, const Camera *camera, Region region, int margin) {
    const Camera *small = &creases->camera;
    int left = region.x * small->width / camera->width;
    int top = region.y * small->height / camera->height;
    int right = (region.x + region.width) * small->width / camera->width + 1;
    int bottom = (region.y + region.height) * small->height / camera->height + 1;
    return region_intersect(region_grown((Region){left, top, right - left, bottom - top}, margin),
                            camera_region(small));
}
