#include "stream/view_settings.h"

#include "query/drawn.h"
#include "query/entry_overrides.h"

ViewSettings view_settings_copy(const ViewSettings *settings) {
    void *boxes[] = {settings->root,
                     settings->camera,
                     settings->only,
                     settings->overrides,
                     settings->outlined[OUTLINE_HOVER],
                     settings->outlined[OUTLINE_SELECTION]};
    for (size_t i = 0; i < G_N_ELEMENTS(boxes); i++) {
        if (boxes[i]) {
            g_rc_box_acquire(boxes[i]);
        }
    }
    if (settings->varied) {
        snapshot_retain(settings->varied);
    }
    overlays_retain(&settings->overlays);
    clip_retain(&settings->clip);
    flat_retain(settings->flats.shown);
    flat_retain(settings->flats.whole);
    return *settings;
}

static void let_go(ViewSettings *settings, void *box, GDestroyNotify clear) {
    settings->outlines_are_stale = true;
    g_clear_pointer(&settings->varied, snapshot_release);
    if (box) {
        g_rc_box_release_full(box, clear);
    }
}

void view_settings_set_root(ViewSettings *settings, NodeRef *root, Flat *shown) {
    let_go(settings, settings->root, (GDestroyNotify)node_ref_clear);
    flat_release(settings->flats.shown);
    settings->root = root;
    settings->flats.shown = shown;
}

void view_settings_set_only(ViewSettings *settings, NodeRefs *only) {
    let_go(settings, settings->only, (GDestroyNotify)node_refs_clear);
    settings->only = only;
}

static void clear_overrides(void *overrides) {
    LIST_EACH (override, (Overrides *)overrides) {
        node_ref_clear(&override->target);
        field_set_release(override->fields);
    }
    list_free((Overrides *)overrides);
}

void view_settings_set_overrides(ViewSettings *settings, Overrides *overrides) {
    let_go(settings, settings->overrides, clear_overrides);
    settings->overrides = overrides;
}

void view_settings_set_outlined(ViewSettings *settings, Outline outline, NodeRefs *nodes) {
    if (settings->outlined[outline]) {
        g_rc_box_release_full(settings->outlined[outline], (GDestroyNotify)node_refs_clear);
    }
    settings->outlined[outline] = nodes;
    settings->outlines_are_stale = true;
}

void view_settings_clear(ViewSettings *settings) {
    view_settings_set_outlined(settings, OUTLINE_HOVER, NULL);
    view_settings_set_outlined(settings, OUTLINE_SELECTION, NULL);
    overlays_release(&settings->overlays);
    g_clear_pointer(&settings->camera, camera_choice_release);
    clip_clear(&settings->clip);
    view_settings_set_root(settings, NULL, NULL);
    view_settings_set_only(settings, NULL);
    view_settings_set_overrides(settings, NULL);
    g_clear_pointer(&settings->flats.whole, flat_release);
}

static Volume *tree_of(Flat *flat, const NodeRefs *nodes) {
    Drawn drawn = drawn_named(flat, nodes);
    Volume *root = drawn_tree(&drawn);
    drawn_free(&drawn);
    return root;
}

static Snapshot *snapshot_of(const ViewSettings *settings) {
    Flat *flat = settings->flats.shown;
    if (!settings->only) {
        return snapshot_retain(flat_snapshot(flat));
    }
    Volume *root = tree_of(flat, settings->only);
    Snapshot *snapshot = snapshot_with_root(flat_snapshot(flat), root);
    volume_release(root);
    return snapshot;
}

static void find_outlines(ViewSettings *settings) {
    Flat *flat = settings->flats.shown;
    NodeRefs *const *outlined = settings->outlined;
    overlays_release(&settings->overlays);
    Trial trial = trial_begin(
        flat, outlined[OUTLINE_HOVER] || outlined[OUTLINE_SELECTION] ? settings->overrides : NULL);
    for (Outline outline = 0; outline < OUTLINE_COUNT; outline++) {
        settings->overlays.outlined[outline] =
            outlined[outline] ? tree_of(flat, outlined[outline]) : NULL;
    }
    trial_end(&trial);
    settings->outlines_are_stale = false;
}

static Path *way_to_top(const ViewSettings *settings) {
    Occurrence top = {0};
    bool found = settings->root &&
                 flat_find_one(settings->flats.whole, settings->root, &top, &(Error){0}) &&
                 top.record;
    return found ? path_retain(record_path(top.record)) : NULL;
}

Look view_settings_look(ViewSettings *settings, Moment moment) {
    Flat *flat = settings->flats.shown;
    Look look = {.moving = flat_advance(flat, moment), .top = way_to_top(settings)};
    if (settings->varied_generation != flat_generation(flat)) {
        settings->varied_generation = flat_generation(flat);
        settings->viewpoint_generation = 0;
        settings->outlines_are_stale = true;
        g_clear_pointer(&settings->varied, snapshot_release);
    }
    if (settings->outlines_are_stale) {
        find_outlines(settings);
    }
    look.overlays = overlays_retain(&settings->overlays);
    if (!settings->varied && settings->overrides) {
        settings->varied = snapshot_with_entry_overrides(flat, settings->overrides, settings->only);
    }
    // Any other camera may depend on the nodes as they are overridden.
    bool fixed_camera = settings->camera && (settings->camera->kind == CAMERA_LOOKS_AT ||
                                             settings->camera->kind == CAMERA_IS_POSED);
    uint64_t generation = flat_generation(settings->flats.whole);
    bool aimed = settings->viewpoint_generation == generation;
    Trial trial =
        trial_begin(flat, settings->varied && (fixed_camera || aimed) ? NULL : settings->overrides);
    look.snapshot = settings->varied ? snapshot_retain(settings->varied) : snapshot_of(settings);
    if (!settings->varied && (settings->only || settings->overrides)) {
        settings->varied = snapshot_retain(look.snapshot);
    }
    if (!aimed) {
        settings->viewpoint =
            camera_choice_viewpoint(settings->camera, &settings->flats, look.snapshot,
                                    (double)settings->width / settings->height);
        settings->viewpoint_generation = generation;
    }
    Viewpoint viewpoint = settings->viewpoint;
    trial_end(&trial);
    look.snapshot = clip_apply(&settings->clip, look.snapshot);
    Box contents = snapshot_bounds(look.snapshot);
    look.shot =
        (Shot){viewpoint, camera_new(&viewpoint, &contents, settings->width, settings->height)};
    return look;
}

void look_clear(Look *look) {
    g_clear_pointer(&look->snapshot, snapshot_release);
    overlays_release(&look->overlays);
    g_clear_pointer(&look->top, path_release);
}

PictureRequest view_settings_request(const ViewSettings *settings, const Look *look) {
    return (PictureRequest){
        .snapshot = look->snapshot,
        .camera = look->shot.camera,
        .background = settings->backdrop == BACKDROP_OF_SCENE ? look->snapshot->background
                                                              : settings->background,
        .transparent = settings->backdrop == BACKDROP_TRANSPARENT,
        .shows_environment =
            settings->backdrop == BACKDROP_OF_SCENE && look->snapshot->surroundings.visible,
        .antialiased = true,
        .creases = true,
        .overlays = look->overlays,
        .layers = WITH_COLOR,
    };
}
