#include "stream/sitting.h"

// Tiles bound the device's memory. They depend on nothing but a picture's size and antialiasing, so
// neither do its pixels.
enum { ANTIALIASED_TILE_SIDE = LARGEST_TILE_SIDE / 2 };

static bool is_whole(const Sitting *sitting) {
    return region_area(sitting->regions.items[0]) == region_area(camera_region(&sitting->camera));
}

static void finish(Sitting *sitting, bool ok) {
    PictureCost *cost = sitting->workshop->cost;
    const Tile *tile = &sitting->tile;
    cost->draw_ms += tile->milliseconds;
    cost->stall_ms += tile->stall_ms;
    cost->slices += tile->slices;
    cost->draw_calls += tile->cost.draw_calls;
    cost->uploaded_bytes += tile->cost.uploaded_bytes;
    sitting->finished(sitting, ok);
}

// On the pool

static void prepare_in_background(void *data) {
    Sitting *sitting = data;
    shortfall_prepare(&sitting->shortfall, sitting->workshop->pool, LANE_BACKGROUND);
    render_thread_submit(sitting->workshop->thread, &sitting->tile);
}

static void begin_tessera(Sitting *sitting) {
    const Workshop *workshop = sitting->workshop;
    const Tessera *tessera = &sitting->tesserae.items[sitting->tesserae_drawn];
    passes_clear(&sitting->passes);
    sitting->passes = (Passes){
        sitting->snapshot,
        &sitting->camera,
        tessera->tile,
        tessera->region,
        sitting->purpose,
        .pool = workshop->moving ? workshop->pool : NULL,
        .pass_work = renderer_pass_work(render_thread_renderer(workshop->thread)),
        // A patch must match what is around it.
        .simplifies = sitting->learnt.simplifies,
        .earlier = sitting->hindsight.depths,
    };
}

static void take_depths(Sitting *sitting) {
    Readback *readback = g_steal_pointer(&sitting->tile.readbacks[DEPTH_BUFFER]);
    Region region = sitting->list.region;
    depths_release(sitting->depths);
    sitting->depths =
        depths_new(&sitting->camera, region,
                   g_bytes_new_with_free_func(readback_bytes(readback), region_area(region) * 4,
                                              (GDestroyNotify)readback_release, readback));
}

static void make_list(Sitting *sitting) {
    const Aids *aids = sitting->tile.canvas.aids;
    DrawList *list = &sitting->list;
    *list = passes_next(&sitting->passes, sitting->depths);
    list->shadow_maps = aids ? (uint8_t)aids->shadows.count : 0;
    list->creases = aids && aids->creases;
    list->grid = sitting->passes.is_finished ? sitting->grid : (Grid){0};
}

static void cull(void *data) {
    Sitting *sitting = data;
    const Workshop *workshop = sitting->workshop;
    PictureCost *cost = workshop->cost;
    int64_t start = g_get_monotonic_time();
    if (sitting->tile.readbacks[DEPTH_BUFFER]) {
        take_depths(sitting);
    } else {
        begin_tessera(sitting);
    }
    draw_list_clear(&sitting->list);
    // A cancelled one still goes to the render thread, to give its framebuffer back.
    if (!*workshop->cancelled) {
        make_list(sitting);
    }
    sitting->tile.is_last = sitting->passes.is_finished;
    cost->passes++;
    cost->triangles += sitting->list.triangles;
    cost->points += sitting->list.points;
    cost->cull_ms += (double)(g_get_monotonic_time() - start) / 1000;

    sitting->shortfall = shortfall_find(&sitting->list);
    if (shortfall_is_large(&sitting->shortfall)) {
        pool_submit(workshop->pool, LANE_BACKGROUND, prepare_in_background, sitting);
        return;
    }
    shortfall_prepare(&sitting->shortfall, workshop->pool, workshop->lane);
    render_thread_submit(workshop->thread, &sitting->tile);
}

// On the render thread

static void end_tessera(Sitting *sitting) {
    const Tessera *tessera = &sitting->tesserae.items[sitting->tesserae_drawn++];
    for (Layer layer = 0; layer < LAYER_COUNT; layer++) {
        if (sitting->tile.readbacks[layer]) {
            mosaic_place(&sitting->mosaics[layer], tessera,
                         g_steal_pointer(&sitting->tile.readbacks[layer]));
        }
    }
    sitting->workshop->cost->items += sitting->passes.items;
    sitting->depends_on_eye |= sitting->passes.depends_on_eye;
    sitting->learnt.simplifies = sitting->passes.simplifies;
    if (is_whole(sitting) && !sitting->learnt.depths) {
        sitting->learnt.depths = g_steal_pointer(&sitting->depths);
    }
    g_clear_pointer(&sitting->depths, depths_release);
}

static void take_tile(Tile *tile) {
    Sitting *sitting = (Sitting *)tile;
    if (tile->failed) {
        *sitting->workshop->error = tile->error;
        finish(sitting, false);
        return;
    }
    if (tile->is_last) {
        end_tessera(sitting);
    }
    if (sitting->tesserae_drawn < sitting->tesserae.count) {
        pool_submit(sitting->workshop->pool, sitting->workshop->lane, cull, sitting);
    } else {
        finish(sitting, true);
    }
}

// The interface

static bool plan(Sitting *sitting) {
    Region whole = camera_region(&sitting->camera);
    sitting->regions = sitting->regions.count > 0 ? sitting->regions : (Regions){1, {whole}};
    sitting->tesserae =
        tesserae_cut(whole, &sitting->regions, sitting->covered,
                     sitting->tile.canvas.antialiased ? ANTIALIASED_TILE_SIDE : LARGEST_TILE_SIDE);
    for (Layer layer = 0; layer < LAYER_COUNT && !sitting->tile.keeps; layer++) {
        if (sitting->purpose.layers & 1 << layer &&
            !mosaic_plan(&sitting->mosaics[layer], &sitting->regions, sitting->covered,
                         &sitting->tesserae)) {
            return fail_for_memory(&sitting->camera, sitting->workshop->error);
        }
    }
    return true;
}

void sitting_start(Sitting *sitting) {
    const Workshop *workshop = sitting->workshop;
    sitting->tile.list = &sitting->list;
    sitting->tile.urgent = workshop->lane == LANE_FRAME;
    sitting->tile.cancelled = workshop->cancelled;
    sitting->tile.resets = workshop->resets;
    sitting->tile.finished = take_tile;
    bool ok = plan(sitting);
    if (workshop->moving && !is_whole(sitting)) {
        sitting->learnt = sitting->hindsight;
        depths_retain(sitting->learnt.depths);
    }
    if (ok && sitting->tesserae.count > 0) {
        cull(sitting);
    } else {
        finish(sitting, ok);
    }
}

void sitting_clear(Sitting *sitting) {
    for (Layer layer = 0; layer < LAYER_COUNT; layer++) {
        mosaic_clear(&sitting->mosaics[layer]);
        readback_release(sitting->tile.readbacks[layer]);
    }
    readback_release(sitting->tile.readbacks[DEPTH_BUFFER]);
    target_release(sitting->tile.kept);
    list_free(&sitting->tesserae);
    passes_clear(&sitting->passes);
    draw_list_clear(&sitting->list);
    depths_release(sitting->depths);
    depths_release(sitting->learnt.depths);
    *sitting = (Sitting){0};
}
