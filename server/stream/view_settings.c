#include "stream/view_settings.h"

#include "query/survey.h"
#include "scene/nodes/camera.h"
#include "scene/nodes/root.h"

static void clear_choice(void *self) {
    CameraChoice *choice = self;
    LIST_EACH (ref, &choice->nodes) {
        node_ref_clear(ref);
    }
    list_free(&choice->nodes);
}

void camera_choice_release(CameraChoice *choice) {
    if (choice) {
        g_rc_box_release_full(choice, clear_choice);
    }
}

ViewSettings view_settings_copy(const ViewSettings *settings) {
    if (settings->camera) {
        g_rc_box_acquire(settings->camera);
    }
    return *settings;
}

void view_settings_clear(ViewSettings *settings) {
    g_clear_pointer(&settings->camera, camera_choice_release);
}

static const Record *find_camera(const Flat *flat, const NodeRef *ref, Error *error) {
    const Node *node = node_ref_resolve(ref, flat_scene(flat), error);
    if (!node) {
        return NULL;
    }
    if (node_type(node) != &TYPE_CAMERA || node->paths == 0) {
        error_set(error, ERROR_INVALID, "'%s' is %s", node->id,
                  node_type(node) != &TYPE_CAMERA ? "not a camera node"
                                                  : "detached; link it under the root");
        return NULL;
    }
    Records found = {0};
    const Record *record = ref->is_path && flat_find(flat, ref, &found, error)
                               ? found.items[0]
                               : flat_first(flat, node);
    list_free(&found);
    return record;
}

bool camera_choice_check(const CameraChoice *choice, const Flat *flat, Error *error) {
    LIST_EACH (ref, &choice->nodes) {
        if (choice->kind == CAMERA_IS_NODE ? !find_camera(flat, ref, error)
                                           : !node_ref_resolve(ref, flat_scene(flat), error)) {
            return false;
        }
    }
    return true;
}

static const Record *active_camera(const Flat *flat) {
    const Scene *scene = flat_scene(flat);
    const char *id = node_value(scene->root, ROOT_CAMERA)->text;
    const Node *node = id ? scene_find(scene, id) : NULL;
    return node && node_type(node) == &TYPE_CAMERA ? flat_first(flat, node) : NULL;
}

// The target and the up are chosen so that a client can go on to orbit from here.
static Viewpoint from_node(const Record *record, const Snapshot *snapshot) {
    const Node *node = record_node(record);
    Affine world = record->inside->world;
    Vec3 forward = vec3_unit(vec3_scale(world.axes[2], -1)), up = vec3_unit(world.axes[1]);
    if (!(vec3_length(vec3_cross(forward, up)) > 0 && vec3_length(world.origin) < INFINITY)) {
        forward = VEC3(0, 0, -1);
        up = VEC3(0, 1, 0);
        world.origin = vec3_length(world.origin) < INFINITY ? world.origin : VEC3(0, 0, 0);
    }
    bool level = fabs(vec3_dot(vec3_cross(forward, up), snapshot->up)) < 1e-9 &&
                 vec3_dot(up, snapshot->up) > 1e-3;
    Box bounds = snapshot_bounds(snapshot);
    double depth = vec3_dot(vec3_sub(box_center(&bounds), world.origin), forward);
    double least = box_is_empty(&bounds) ? 1 : vec3_length(box_size(&bounds)) / 100;
    least = greater(least > 0 ? least : 1, vec3_length(world.origin) * 1e-6);
    return (Viewpoint){
        .position = world.origin,
        .target = vec3_along(world.origin, forward, greater(least, depth)),
        .up = level ? snapshot->up : up,
        .orthographic = node_value(node, CAMERA_PROJECTION)->choice == PROJECTION_ORTHOGRAPHIC,
        .fov = node_value(node, CAMERA_FOV)->number,
        .height = node_value(node, CAMERA_HEIGHT)->number,
        .near = node_value(node, CAMERA_NEAR)->number,
        .far = node_value(node, CAMERA_FAR)->number,
    };
}

// Nodes that draw nothing stand for the whole scene.
static Box bounds_to_fit(const CameraChoice *choice, Flat *flat) {
    Records tops = {0};
    LIST_EACH (ref, &choice->nodes) {
        flat_find(flat, ref, &tops, &(Error){0});
    }
    Drawn drawn = drawn_below(flat, &tops);
    Box bounds = drawn_loose_bounds(&drawn);
    drawn_free(&drawn);
    list_free(&tops);
    return box_is_empty(&bounds) ? snapshot_bounds(flat_snapshot(flat)) : bounds;
}

static Viewpoint from_choice(const CameraChoice *choice, Flat *flat, double aspect) {
    Viewpoint viewpoint = choice->viewpoint;
    Vec3 scene_up = flat_snapshot(flat)->up;
    viewpoint.up = vec3_length(viewpoint.up) > 0 ? viewpoint.up : scene_up;
    if (choice->kind == CAMERA_FITS) {
        if (vec3_length(vec3_sub(viewpoint.position, viewpoint.target)) == 0) {
            // From the front, a little to the right and above.
            viewpoint.position = scene_up.z > 0 ? VEC3(0.55, -1, 0.45) : VEC3(0.55, 0.45, 1);
        }
        Box bounds = bounds_to_fit(choice, flat);
        viewpoint_fit(&viewpoint, &bounds, aspect);
    }
    return viewpoint;
}

static Viewpoint choose_viewpoint(const CameraChoice *choice, Flat *flat, double aspect) {
    if (choice && choice->kind != CAMERA_IS_NODE) {
        return from_choice(choice, flat, aspect);
    }
    const Record *named = choice ? find_camera(flat, choice->nodes.items, &(Error){0}) : NULL;
    const Record *record = named ? named : active_camera(flat);
    if (!record) {
        const CameraChoice framing = {CAMERA_FITS,
                                      {.fov = CAMERA_FIELD(CAMERA_FOV)->initial.number}};
        return from_choice(&framing, flat, aspect);
    }
    return from_node(record, flat_snapshot(flat));
}

Shot view_settings_shot(const ViewSettings *settings, Flat *flat) {
    Viewpoint viewpoint =
        choose_viewpoint(settings->camera, flat, (double)settings->width / settings->height);
    Box contents = snapshot_bounds(flat_snapshot(flat));
    return (Shot){viewpoint, camera_new(&viewpoint, &contents, settings->width, settings->height)};
}

PictureRequest view_settings_request(const ViewSettings *settings, Flat *flat, const Shot *shot) {
    const Snapshot *snapshot = flat_snapshot(flat);
    return (PictureRequest){
        .snapshot = snapshot,
        .camera = shot->camera,
        .background =
            settings->backdrop == BACKDROP_OF_SCENE ? snapshot->background : settings->background,
        .transparent = settings->backdrop == BACKDROP_TRANSPARENT,
        .antialiased = true,
        .codec = CODEC_PNG,
    };
}
