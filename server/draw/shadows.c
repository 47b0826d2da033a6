#include "draw/shadows.h"

#include "flat/cutaway.h"

enum { MOST_MAPS_A_LAMP = 4, PROBES_A_SIDE = 5 };
// A map is wider than what it is for, to leave room for snapping and for soft edges.
#define PADDING 1.125
#define SNAPS_A_SIDE 16
// A finer map reaches at least so many times further than the nearest thing in view.
#define LEAST_DEPTH_RATIO 2.5
// A flat map cannot hold a half space.
#define WIDEST_SPOT_DEGREES 80

// Along the line of sight.
typedef struct {
    double nearest, furthest;
} Stretch;

typedef struct {
    const Camera *camera;
    Box bounds; // of the scene
    Stretch seen;
    int side; // of each map, in texels
} Stage;

// A square, across a light's direction.
typedef struct {
    double x, y, extent;
} Square;

typedef struct {
    Ray ray;
    bool hit;
} Probe;

static bool casts_shadows(const Lamp *lamp) {
    return lamp->shadows && lamp->nesting == 0 &&
           (lamp->kind == LAMP_DIRECTIONAL || lamp->kind == LAMP_SPOT);
}

static size_t count_casting(const Snapshot *snapshot) {
    size_t count = 0;
    LIST_EACH (lamp, &snapshot->lamps) {
        count += casts_shadows(lamp);
    }
    return count;
}

bool snapshot_has_shadows(const Snapshot *snapshot) {
    return snapshot->root && count_casting(snapshot) > 0;
}

// Where things are

static Verdict probe_box(void *data, const Box *box, const Item *item G_GNUC_UNUSED,
                         unsigned *notes G_GNUC_UNUSED) {
    return ray_hits_box(&((Probe *)data)->ray, box, &(double){0}) ? VISIT_CONTINUE : VISIT_PRUNE;
}

// A box around the eye, such as a room's, says little, so a guess is made from its size.
static Verdict probe_shape(void *data, const Placed *placed) {
    Probe *probe = data;
    double entry = 0;
    if (ray_hits_box(&probe->ray, &placed->bounds, &entry)) {
        entry = entry > probe->ray.near ? entry : vec3_length(box_size(&placed->bounds)) / 32;
        probe->ray.far = lesser(probe->ray.far, entry);
        probe->hit = true;
    }
    return VISIT_CONTINUE;
}

// An estimate, from the bounds that a few rays meet. It is empty if they meet none.
static Stretch stretch_in_view(const Snapshot *snapshot, const Camera *camera) {
    Stretch seen = {INFINITY, 0};
    for (int row = 0; row < PROBES_A_SIDE; row++) {
        for (int column = 0; column < PROBES_A_SIDE; column++) {
            Probe probe = {camera_ray(camera, (camera->width - 1.0) * column / (PROBES_A_SIDE - 1),
                                      (camera->height - 1.0) * row / (PROBES_A_SIDE - 1))};
            visit_shown(snapshot, &(Visitor){&probe, .bounds = probe_box, .shape = probe_shape,
                                             .eye = &camera->pose, .along = probe.ray.direction,
                                             .only = TRAIT_FACES});
            double depth = -probe.ray.far * vec3_dot(probe.ray.direction, camera->pose.axes[2]);
            seen.nearest = probe.hit ? lesser(seen.nearest, depth) : seen.nearest;
            seen.furthest = probe.hit ? greater(seen.furthest, depth) : seen.furthest;
        }
    }
    return seen;
}

static Box overlap(Box a, Box b) {
    for (int axis = 0; axis < 3; axis++) {
        a.min.at[axis] = greater(a.min.at[axis], b.min.at[axis]);
        a.max.at[axis] = greater(lesser(a.max.at[axis], b.max.at[axis]), a.min.at[axis]);
    }
    return a;
}

// What the camera may see of the scene between two depths, in a light's space.
static Box slice_of_view(const Stage *stage, Stretch depths, const Affine *to_light) {
    const Camera *camera = stage->camera;
    Box in_world = BOX_EMPTY, in_light = BOX_EMPTY;
    for (int corner = 0; corner < 8; corner++) {
        double depth = corner & 4 ? depths.furthest : depths.nearest;
        Vec3 across = vec3_scale(camera_across(camera, corner & 1 ? camera->width - 0.5 : -0.5,
                                               corner & 2 ? camera->height - 0.5 : -0.5),
                                 camera->orthographic ? 1 : depth);
        Vec3 point = affine_point(&camera->pose, VEC3(across.x, across.y, -depth));
        box_add_point(&in_world, point);
        box_add_point(&in_light, affine_point(to_light, point));
    }
    in_world = overlap(in_world, stage->bounds);
    return overlap(in_light, box_transform(&in_world, to_light));
}

// Maps

// Its size and place go in steps, so that neither maps nor their texels change with every frame.
static Square square_around(Box box, double least) {
    Vec3 size = box_size(&box), center = box_center(&box);
    double extent = exp2(ceil(4 * log2(greater(greater(size.x, size.y), least) * PADDING)) / 4);
    double step = extent / SNAPS_A_SIDE;
    return (Square){round(center.x / step) * step, round(center.y / step) * step, extent};
}

static Camera camera_of_lamp(const Lamp *lamp, const Stage *stage) {
    Viewpoint ahead = {.target = lamp->direction, .up = VEC3(0, 1, 0), .fov = 90};
    return camera_new(&ahead, &BOX_EMPTY, stage->side, stage->side);
}

static Camera camera_of_spot(const Lamp *lamp, const Stage *stage) {
    Camera camera = camera_of_lamp(lamp, stage);
    double reach = vec3_length(vec3_sub(lamp->position, box_center(&stage->bounds))) +
                   vec3_length(box_size(&stage->bounds));
    double half_width = tan(radians(lesser(lamp->outer_angle, WIDEST_SPOT_DEGREES))) * PADDING;
    camera.pose.origin = lamp->position;
    camera.fx = camera.fy = stage->side / (2 * half_width);
    camera.far = exp2(ceil(log2(greater(reach, FLT_MIN))));
    camera.near = camera.far * 0x1p-24;
    return camera;
}

// Coarsest first. The whole scene's square is the same for every camera, so it is used if it can
// be.
static size_t choose_squares(const Stage *stage, const Affine *to_light, Box whole, size_t most,
                             Square *squares) {
    const Camera *camera = stage->camera;
    Stretch seen = stage->seen;
    double least = greater(vec3_length(box_size(&whole)) * 1e-6, FLT_MIN);
    Square of_scene = square_around(whole, least);
    Square of_view =
        square_around(slice_of_view(stage, (Stretch){0, camera->far}, to_light), least);
    squares[0] = of_view.extent < of_scene.extent / 2 ? of_view : of_scene;
    if (!(seen.nearest > 0 && seen.nearest <= seen.furthest)) {
        return 1;
    }
    size_t count = 1;
    double pixel = camera_pixel_size(camera) * (camera->orthographic ? 1 : seen.nearest);
    double slack = pixel * camera->height / 2; // for what stands between the rays
    double ratio = greater(LEAST_DEPTH_RATIO, pow(seen.furthest / seen.nearest, 1 / (double)most));
    for (size_t level = most - 1; level > 0 && squares[count - 1].extent / stage->side > 2 * pixel;
         level--) {
        double end = camera->orthographic ? INFINITY : seen.nearest * pow(ratio, (double)level);
        Stretch depths = {greater(seen.nearest - slack, 0), lesser(end, seen.furthest) + slack};
        Square finer = square_around(slice_of_view(stage, depths, to_light), least);
        if (finer.extent < squares[count - 1].extent / 2) {
            squares[count++] = finer;
        }
    }
    return count;
}

static void add_directional(Shadows *shadows, ShadowMap map, const Lamp *lamp, const Stage *stage,
                            size_t most) {
    map.camera = camera_of_lamp(lamp, stage);
    Affine from_light = map.camera.pose, to_light;
    affine_invert(&from_light, &to_light);
    Box whole = box_transform(&stage->bounds, &to_light);
    double clearance = greater(vec3_length(box_size(&whole)) / 16, FLT_MIN);
    map.camera.orthographic = true;
    map.camera.endless = false;
    map.camera.near = 0;
    map.camera.far = box_size(&whole).z + 2 * clearance;

    Square squares[MOST_MAPS_A_LAMP];
    for (size_t i = choose_squares(stage, &to_light, whole, most, squares); i-- > 0;) {
        Vec3 eye = VEC3(squares[i].x, squares[i].y, whole.max.z + clearance);
        map.camera.pose.origin = affine_point(&from_light, eye);
        map.camera.fx = map.camera.fy = stage->side / squares[i].extent;
        shadows->maps[shadows->count++] = map;
    }
}

Shadows shadows_plan(const Snapshot *snapshot, const Camera *camera) {
    Shadows shadows = {0};
    if (!snapshot_has_shadows(snapshot)) {
        return shadows;
    }
    const Stage stage = {camera, snapshot_bounds(snapshot), stretch_in_view(snapshot, camera),
                         MAX(camera->width, camera->height) > 2560 ? 4096 : 2048};
    size_t waiting = MIN(count_casting(snapshot), MOST_SHADOW_MAPS);
    for (size_t i = 0; i < snapshot->lamps.count && waiting > 0; i++) {
        const Lamp *lamp = &snapshot->lamps.items[i];
        if (!casts_shadows(lamp)) {
            continue;
        }
        ShadowMap map = {.lamp = (uint32_t)i + 1, .spread = tan(radians(lamp->softness / 2))};
        size_t share = (MOST_SHADOW_MAPS - shadows.count) / waiting--;
        if (lamp->kind == LAMP_SPOT) {
            map.camera = camera_of_spot(lamp, &stage);
            shadows.maps[shadows.count++] = map;
        } else {
            add_directional(&shadows, map, lamp, &stage, MIN(share, MOST_MAPS_A_LAMP));
        }
    }
    return shadows;
}
