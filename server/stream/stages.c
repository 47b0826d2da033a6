#include "stream/stages.h"

#include "draw/coverage.h"
#include "render/effects.h"
#include "stream/outline.h"

enum {
    STAGE_CREASES = MOST_SHADOW_MAPS,
    STAGE_PICTURE,
    STAGE_FIRST_OUTLINE,
    STAGE_END = STAGE_FIRST_OUTLINE + OUTLINE_COUNT,
};

#define LEAST_VISIBLE_ALPHA (0.5F / UINT8_MAX)
// Clearer things keep out no light.
#define LEAST_SOLID_ALPHA 0.5F

static bool has_color(const Stages *stages) {
    return stages->request->layers & WITH_COLOR;
}

// Around all that is wanted of the picture.
static Region wanted_of(const PictureRequest *request) {
    Region wanted = request->regions.count > 0 ? (Region){0} : camera_region(&request->camera);
    for (size_t i = 0; i < request->regions.count; i++) {
        wanted = region_union(wanted, request->regions.items[i]);
    }
    return wanted;
}

// Shadows

static ShadowKey shadow_key(const Stages *stages) {
    const PictureRequest *request = stages->request;
    return (ShadowKey){request->snapshot, stages->aids.shadows.maps[stages->stage].camera,
                       &request->camera.pose, request->moving};
}

static void use_shadow_map(Stages *stages, Target *map) {
    Camera *camera = &stages->aids.shadows.maps[stages->stage].camera;
    *camera = camera_resized(camera, map->form.width, map->form.height);
    stages->aids.shadow_maps[stages->stage] = map;
}

static bool set_up_shadow(Stages *stages) {
    if ((size_t)stages->stage >= stages->aids.shadows.count) {
        return false;
    }
    ShadowKey key = shadow_key(stages);
    Target *known = shadow_cache_find(stages->shadow_cache, &key);
    if (known) {
        use_shadow_map(stages, known);
        return false;
    }
    int side = key.rough ? key.camera.width / 2 : key.camera.width;
    stages->other = (Sitting){
        .tile.keeps = true,
        .snapshot = key.snapshot,
        .camera = camera_resized(&key.camera, side, side),
        .purpose = {.least_alpha = LEAST_SOLID_ALPHA, .solids_only = true, .eye = key.eye},
        .covered = {0, 0, side, side},
    };
    return true;
}

static void take_shadow(Stages *stages) {
    ShadowKey key = shadow_key(stages);
    key.eye = stages->other.depends_on_eye ? key.eye : NULL;
    shadow_cache_add(stages->shadow_cache, &key, stages->other.tile.kept);
    use_shadow_map(stages, g_steal_pointer(&stages->other.tile.kept));
}

// Creases

static bool set_up_creases(Stages *stages) {
    const PictureRequest *request = stages->request;
    if (!has_color(stages) || !request->creases || !snapshot_has_creases(request->snapshot)) {
        return false;
    }
    Region lit = region_intersect(wanted_of(request),
                                  coverage_region(request->snapshot->root, &request->camera));
    const Creases *creases = &stages->creases;
    stages->creases = creases_plan(&request->camera);
    stages->other = (Sitting){
        .tile.keeps = true,
        .tile.canvas = {.creases = creases,
                        .creased = creases_region(creases, &request->camera, lit, CREASE_BLUR)},
        .snapshot = request->snapshot,
        .camera = creases->camera,
        .purpose = {CREASE_LAYERS, .least_alpha = LEAST_SOLID_ALPHA, .solids_only = true},
        .covered = creases_region(creases, &request->camera, lit, CREASE_BLUR + creases->radius),
    };
    return region_area(lit) > 0;
}

// The picture

static Region outline_coverage(const PictureRequest *request, Outline outline) {
    Region shapes = coverage_region(request->overlays.outlined[outline], &request->camera);
    return region_area(shapes) > 0 ? region_grown(shapes, outline_reach(&request->camera)) : shapes;
}

static void set_up_picture(Stages *stages) {
    const PictureRequest *request = stages->request;
    Grid grid = has_color(stages) ? request->overlays.grid : (Grid){0};
    bool shows_environment = has_color(stages) && request->shows_environment;
    Region covered = grid.opacity > 0 || shows_environment
                         ? camera_region(&request->camera)
                         : coverage_region(request->snapshot->root, &request->camera);
    for (Outline outline = 0; outline < OUTLINE_COUNT; outline++) {
        covered = region_union(covered, outline_coverage(request, outline));
    }
    stages->picture = (Sitting){
        .tile.canvas = {request->background, request->transparent, request->antialiased,
                        &stages->aids, shows_environment},
        .snapshot = request->snapshot,
        .camera = request->camera,
        .purpose = {request->layers, &stages->identities, LEAST_VISIBLE_ALPHA,
                    request->pickable_only},
        .regions = request->regions,
        .covered = covered,
        .grid = grid,
        .hindsight = request->hindsight,
    };
}

// Outlines

static bool set_up_outline(Stages *stages) {
    const PictureRequest *request = stages->request;
    const Volume *outlined = request->overlays.outlined[stages->stage - STAGE_FIRST_OUTLINE];
    if (!outlined || !has_color(stages)) {
        return false;
    }
    // A pixel is on the rim because of its neighbours.
    Region near = region_grown(wanted_of(request), outline_reach(&request->camera) + 1);
    stages->outlined = snapshot_with_root(request->snapshot, outlined);
    stages->other = (Sitting){
        .snapshot = stages->outlined,
        .camera = request->camera,
        .purpose = {WITH_ID, .least_alpha = LEAST_VISIBLE_ALPHA},
        .covered = region_intersect(near, coverage_region(outlined, &request->camera)),
    };
    return true;
}

static void take_outline(Stages *stages) {
    const Inset *ids = stages->other.mosaics[LAYER_ID].parts;
    const Camera *camera = &stages->request->camera;
    const Mask mask = {ids->part, ids->x, ids->y, camera_region(camera),
                       stages->request->antialiased};
    const Mosaic *colors = &stages->picture.mosaics[LAYER_COLOR];
    for (size_t i = 0; i < colors->regions.count; i++) {
        outline_paint(&mask, stages->stage - STAGE_FIRST_OUTLINE, outline_reach(camera),
                      &colors->parts[i], colors->regions.items[i]);
    }
    g_clear_pointer(&stages->outlined, snapshot_release);
}

// One after another

// NULL if the stage has nothing to draw.
static Sitting *set_up(Stages *stages) {
    if (stages->stage == STAGE_PICTURE) {
        set_up_picture(stages);
        return &stages->picture;
    }
    bool needed = stages->stage < STAGE_CREASES    ? set_up_shadow(stages)
                  : stages->stage == STAGE_CREASES ? set_up_creases(stages)
                                                   : set_up_outline(stages);
    return needed ? &stages->other : NULL;
}

static void on_finished(Sitting *sitting, bool ok);

static void go_on(Stages *stages) {
    for (; stages->stage < STAGE_END; stages->stage++) {
        Sitting *sitting = set_up(stages);
        if (sitting) {
            sitting->workshop = &stages->workshop;
            sitting->finished = on_finished;
            sitting->data = stages;
            sitting_start(sitting);
            return;
        }
    }
    stages->finished(stages, true);
}

static void take_and_go_on(void *data) {
    Stages *stages = data;
    if (stages->stage < STAGE_CREASES) {
        take_shadow(stages);
    } else if (stages->stage == STAGE_CREASES) {
        stages->aids.creases = g_steal_pointer(&stages->other.tile.kept);
    } else if (stages->stage == STAGE_PICTURE) {
        aids_clear(&stages->aids);
    } else {
        take_outline(stages);
    }
    sitting_clear(&stages->other);
    stages->stage++;
    go_on(stages);
}

static void on_finished(Sitting *sitting, bool ok) {
    Stages *stages = sitting->data;
    if (ok) {
        pool_submit(stages->workshop.pool, stages->workshop.lane, take_and_go_on, stages);
    } else {
        stages->finished(stages, false);
    }
}

void stages_start(Stages *stages) {
    const PictureRequest *request = stages->request;
    if (has_color(stages)) {
        stages->aids =
            (Aids){shadows_plan(request->snapshot, &request->camera), .hasty = request->moving,
                   .crease_strength = request->snapshot->ambient_occlusion};
    }
    go_on(stages);
}

void stages_clear(Stages *stages) {
    sitting_clear(&stages->picture);
    sitting_clear(&stages->other);
    aids_clear(&stages->aids);
    g_clear_pointer(&stages->outlined, snapshot_release);
    list_free(&stages->identities);
}
