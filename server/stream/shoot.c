// One look at the scene for some equal views, and the fewest pictures that serve them all.
#include "image/video.h"
#include "stream/view_state.h"

// Views in one slot share a picture. Those of whole moving frames go by their resolution.
enum { SLOT_PATCH = SCALE_STEPS, SLOT_SETTLED_PATCH, SLOT_SETTLED, SLOT_COUNT };

typedef struct {
    LIST(Draft *) drafts;
    Regions regions;
} Slot;

typedef struct {
    Audience *audience;
    Look look;
    PictureRequest request; // of the exact picture
    Sight sight;
    int64_t now;
    Slot slots[SLOT_COUNT];
    // Most of the views have the same canvas.
    Sight compared;
    Regions damage;
} Shoot;

static Regions damage_of(Shoot *shoot, const View *view) {
    if (!shoot->compared.snapshot || !sight_equal(&shoot->compared, &view->canvas)) {
        shoot->compared = view->canvas;
        shoot->damage = damage_between(&view->canvas, &shoot->sight);
    }
    return shoot->damage;
}

static Choice choose(const Shoot *shoot, View *view, const Regions *damage) {
    const Camera *camera = &shoot->sight.camera;
    Tolerance tolerance = view->settings.tolerance;
    tolerance.jpeg &= !shoot->sight.transparent;
    tolerance.h264 &= !shoot->sight.transparent && video_can_encode(camera->width, camera->height);
    Choice choice =
        tuner_choose(&view->tuner, &view->link, tolerance, region_area(camera_region(camera)),
                     regions_area(damage), shoot->now);
    if (choice.codec == CODEC_H264 && !video_can_encode(scaled_side(camera->width, choice.step),
                                                        scaled_side(camera->height, choice.step))) {
        choice.step = 0;
    }
    return choice;
}

static void add_view(Shoot *shoot, View *view, Outcome *unsaved) {
    const Camera *camera = &shoot->sight.camera;
    Regions regions = damage_of(shoot, view);
    bool settled = view->debt == OWES_SETTLED_FRAME && regions.count == 0;
    Draft *draft = view_add_draft(view, &shoot->look, settled, unsaved);
    regions = settled ? view->rough : regions;
    if (regions.count == 0 && (settled || !tuner_wants_touch_up(&view->tuner, shoot->now))) {
        return;
    }
    bool whole = damage_is_most(&regions, camera);
    if (!settled) {
        draft->choice = choose(shoot, view, &regions);
        whole = draft->choice.whole;
    }
    int index = whole ? draft->choice.step : SLOT_PATCH;
    Slot *slot = &shoot->slots[!settled ? index : whole ? SLOT_SETTLED : SLOT_SETTLED_PATCH];
    list_push(&slot->drafts, draft);
    regions_add_all(&slot->regions, whole ? &(Regions){1, {camera_region(camera)}} : &regions);
}

static void cue_videos(const Shoot *shoot, const Slot *slot, const Camera *camera) {
    LIST(ReelPlace *) places = {0};
    LIST_EACH (draft, &slot->drafts) {
        if (!(*draft)->frame.settled && (*draft)->choice.codec == CODEC_H264) {
            (*draft)->view->reel.quantizer = (*draft)->choice.quality;
            list_push(&places, &(*draft)->view->reel);
        }
    }
    reels_advance(places.items, places.count, camera->width, camera->height, shoot->now);
    list_free(&places);
}

static Recipe recipe_of(const Draft *draft, const Regions *regions) {
    const View *view = draft->view;
    if (draft->frame.settled) {
        size_t pixels = regions_area(regions);
        return (Recipe){CODEC_PNG,
                        .banded = pixels > FEWEST_BAND_PIXELS &&
                                  link_is_blocked_by(&view->link, png_bytes_for(pixels))};
    }
    return draft->choice.codec == CODEC_H264 ? (Recipe){CODEC_H264, .cue = reel_cue(&view->reel)}
                                             : (Recipe){draft->choice.codec, draft->choice.quality};
}

static PictureRequest request_for(const Shoot *shoot, const Slot *slot) {
    const Draft *first = slot->drafts.items[0];
    PictureRequest request = shoot->request;
    request.asker = first->view;
    if (first->frame.settled) {
        return request;
    }
    request.antialiased = false;
    request.creases = slot == &shoot->slots[SLOT_PATCH] && first->view->shows_creases;
    request.urgent = request.moving = true;
    LIST_EACH (draft, &slot->drafts) {
        const Hindsight *hindsight = &(*draft)->view->hindsight;
        request.hindsight.depths = hindsight->depths ? hindsight->depths : request.hindsight.depths;
        request.hindsight.simplifies |= hindsight->simplifies;
    }
    int step = first->choice.step;
    if (step > 0) {
        request.camera = camera_resized(&request.camera, scaled_side(request.camera.width, step),
                                        scaled_side(request.camera.height, step));
    }
    return request;
}

static void start_slot(const Shoot *shoot, const Slot *slot) {
    PictureRequest request = request_for(shoot, slot);
    cue_videos(shoot, slot, &request.camera);
    Take *take = take_new(&slot->regions);
    LIST_EACH (each, &slot->drafts) {
        Draft *draft = *each;
        Recipe recipe = recipe_of(draft, &slot->regions);
        take_join(take, &draft->taker, &recipe);
        draft->encoding = true;
        if (request.moving) {
            regions_add_all(&draft->view->rough, &slot->regions);
            draft->view->shows_creases &= slot == &shoot->slots[SLOT_PATCH];
            party_set_drawing(draft->view, true);
        }
    }
    take_start(take, shoot->audience->pipeline, request);
}

// Otherwise they would try lower resolutions at different times, and each need its own picture.
static void share_effort(View *const *views, size_t count) {
    Effort eldest = {0};
    for (size_t i = 0; i < count; i++) {
        const Effort *effort = &views[i]->tuner.effort;
        if (views[i]->settings.tolerance.adaptive && effort->age > eldest.age) {
            eldest = *effort;
        }
    }
    for (size_t i = 0; i < count; i++) {
        views[i]->tuner.effort = eldest;
    }
}

void shoot(View *const *views, Outcome *const *unsaved, size_t count) {
    ViewSettings *settings = &views[0]->settings;
    Shoot shoot = {views[0]->wiring.audience, view_settings_look(settings, moment_now()),
                   .now = g_get_monotonic_time()};
    PictureRequest request = shoot.request = view_settings_request(settings, &shoot.look);
    shoot.sight =
        (Sight){request.snapshot,          request.camera,  request.background, request.transparent,
                request.shows_environment, request.overlays};
    share_effort(views, count);
    for (size_t i = 0; i < count; i++) {
        add_view(&shoot, views[i], unsaved[i]);
    }
    for (size_t i = 0; i < SLOT_COUNT; i++) {
        if (shoot.slots[i].drafts.count > 0) {
            start_slot(&shoot, &shoot.slots[i]);
        }
        list_free(&shoot.slots[i].drafts);
    }
    for (size_t i = 0; i < count; i++) {
        sight_release(&views[i]->canvas);
        views[i]->canvas = sight_retain(&shoot.sight);
        view_proceed(views[i]);
    }
    look_clear(&shoot.look);
}
