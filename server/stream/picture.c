#include "stream/picture.h"

#include "draw/coverage.h"
#include "draw/passes.h"
#include "render/prepare.h"
#include "render/render_thread.h"
#include "stream/mosaic.h"

// Tiles bound the device's memory. They depend on nothing but a picture's size and antialiasing, so
// neither do its pixels.
enum { TILE_SIDE = 4096, ANTIALIASED_TILE_SIDE = 2048 };

// Drawing is quicker than encoding, so without these the pixels of queued stills would pile up.
// The largest picture leaves room for small ones.
enum { MOST_STILLS_A_THREAD = 2 };
#define MOST_STILL_BYTES (GIB + 256 * MIB)

#define LEAST_VISIBLE_ALPHA (0.5F / UINT8_MAX)

struct Pipeline {
    Loop *loop;
    Pool *pool;
    RenderThread *thread;
    GQueue waiting; // stills, which are the pictures that are not urgent, in the order of turns
    uint64_t turn;  // of the last still that was admitted
    size_t pictures, stills, still_bytes;
};

struct Picture {
    Tile tile; // the one being drawn
    Pipeline *pipeline;
    PictureRequest request;
    atomic_bool cancelled;
    bool counted; // among the pipeline's stills
    uint64_t turn;

    Mosaic mosaics[LAYER_COUNT]; // of each layer that is wanted, all cut alike
    const Mosaic *mosaic;        // one of those
    Identities identities;
    size_t tesserae_drawn;
    Passes passes;  // of the tessera being drawn
    DrawList list;  // of the pass being drawn
    Depths *depths; // that its passes have drawn so far
    Shortfall shortfall;
    Hindsight learnt;
    PictureResult result;
};

static void admit_stills(Pipeline *pipeline);

static Lane lane_of(const Picture *picture) {
    return picture->request.urgent ? LANE_FRAME : LANE_BACKGROUND;
}

static size_t bytes_of(const Picture *picture) {
    return (size_t)picture->request.camera.width * (size_t)picture->request.camera.height * 4 *
           (size_t)__builtin_popcount(picture->request.layers);
}

static double milliseconds_since(int64_t start) {
    return (double)(g_get_monotonic_time() - start) / 1000;
}

// On the main thread

static void report_drawn(void *data) {
    const PictureRequest *request = &((Picture *)data)->request;
    request->drawn(request->data, &((Picture *)data)->learnt);
}

static void report_done(void *data) {
    Picture *picture = data;
    Pipeline *pipeline = picture->pipeline;
    if (picture->counted) {
        pipeline->stills--;
        pipeline->still_bytes -= bytes_of(picture);
    }
    picture->result.ok &= fail_if_cancelled(&picture->cancelled, &picture->result.error);
    picture->request.done(picture->request.data, &picture->result);

    admit_stills(pipeline);
    depths_release(picture->request.hindsight.depths);
    depths_release(picture->learnt.depths);
    list_free(&picture->identities);
    snapshot_release(picture->request.snapshot);
    g_free(picture);
    pipeline->pictures--;
}

// On any thread

static void conclude(Picture *picture) {
    for (Layer layer = 0; layer < LAYER_COUNT; layer++) {
        mosaic_clear(&picture->mosaics[layer]);
        readback_release(picture->tile.readbacks[layer]);
    }
    passes_clear(&picture->passes);
    draw_list_clear(&picture->list);
    depths_release(picture->depths);
    loop_post(picture->pipeline->loop, report_done, picture);
}

static void encode(void *data);

static void finish_drawing(Picture *picture) {
    PictureCost *cost = &picture->result.cost;
    const Tile *tile = &picture->tile;
    cost->draw_ms = tile->milliseconds;
    cost->stall_ms = tile->stall_ms;
    cost->slices = tile->slices;
    cost->draw_calls = tile->cost.draw_calls;
    cost->uploaded_bytes = tile->cost.uploaded_bytes;
    if (picture->request.drawn) {
        loop_post(picture->pipeline->loop, report_drawn, picture);
    }
    pool_submit(picture->pipeline->pool, lane_of(picture), encode, picture);
}

// On the pool

static void encode(void *data) {
    Picture *picture = data;
    const PictureRequest *request = &picture->request;
    PictureResult *result = &picture->result;
    Drawing drawing = {picture->mosaic->regions.count, .identities = &picture->identities,
                       picture->pipeline->pool, lane_of(picture), &picture->cancelled};
    for (size_t i = 0; i < drawing.count; i++) {
        drawing.parts[i] = picture->mosaics[LAYER_COLOR].parts[i];
        canvas_background(&picture->tile.canvas, drawing.parts[i].around);
    }
    for (Layer layer = LAYER_COLOR + 1; layer < LAYER_COUNT; layer++) {
        drawing.data[layer] = picture->mosaics[layer].parts[0];
    }
    int64_t start = g_get_monotonic_time();
    result->ok = request->encode(request->data, &drawing, &result->error);
    result->cost.encode_ms = milliseconds_since(start);
    conclude(picture);
}

static void prepare_in_background(void *data) {
    Picture *picture = data;
    shortfall_prepare(&picture->shortfall, picture->pipeline->pool, LANE_BACKGROUND);
    render_thread_submit(picture->pipeline->thread, &picture->tile);
}

static Region whole_of(const Camera *camera) {
    return (Region){0, 0, camera->width, camera->height};
}

static bool is_whole(const Picture *picture) {
    return region_area(picture->mosaic->regions.items[0]) ==
           region_area(whole_of(&picture->request.camera));
}

static void begin_tessera(Picture *picture) {
    const PictureRequest *request = &picture->request;
    const Tessera *tessera = &picture->mosaic->tesserae.items[picture->tesserae_drawn];
    passes_clear(&picture->passes);
    picture->passes = (Passes){
        request->snapshot,
        &request->camera,
        tessera->tile,
        tessera->region,
        {request->layers, &picture->identities, LEAST_VISIBLE_ALPHA},
        request->pickable_only,
        .pool = request->moving ? picture->pipeline->pool : NULL,
        .pass_work = renderer_pass_work(render_thread_renderer(picture->pipeline->thread)),
        // A patch must match what is around it.
        .simplifies = picture->learnt.simplifies,
        .earlier = request->hindsight.depths,
    };
}

static void take_depths(Picture *picture) {
    Readback *readback = g_steal_pointer(&picture->tile.readbacks[DEPTH_BUFFER]);
    Region region = picture->list.region;
    depths_release(picture->depths);
    picture->depths =
        depths_new(&picture->request.camera, region,
                   g_bytes_new_with_free_func(readback_bytes(readback), region_area(region) * 4,
                                              (GDestroyNotify)readback_release, readback));
}

static void cull(void *data) {
    Picture *picture = data;
    PictureCost *cost = &picture->result.cost;
    int64_t start = g_get_monotonic_time();
    if (picture->tile.readbacks[DEPTH_BUFFER]) {
        take_depths(picture);
    } else {
        begin_tessera(picture);
    }
    draw_list_clear(&picture->list);
    // A cancelled one still goes to the render thread, to give its framebuffer back.
    if (!picture->cancelled) {
        picture->list = passes_next(&picture->passes, picture->depths);
    }
    picture->tile.is_last = picture->passes.is_finished;
    cost->passes++;
    cost->triangles += picture->list.triangles;
    cost->points += picture->list.points;
    cost->cull_ms += milliseconds_since(start);

    Pool *pool = picture->pipeline->pool;
    picture->shortfall = shortfall_find(&picture->list);
    if (shortfall_is_large(&picture->shortfall)) {
        pool_submit(pool, LANE_BACKGROUND, prepare_in_background, picture);
        return;
    }
    shortfall_prepare(&picture->shortfall, pool, lane_of(picture));
    render_thread_submit(picture->pipeline->thread, &picture->tile);
}

static bool plan_mosaics(Picture *picture) {
    const PictureRequest *request = &picture->request;
    Region covered = coverage_region(request->snapshot, &request->camera);
    for (Layer layer = 0; layer < LAYER_COUNT; layer++) {
        if (request->layers & 1 << layer &&
            !mosaic_plan(&picture->mosaics[layer], whole_of(&request->camera), &request->regions,
                         covered, request->antialiased ? ANTIALIASED_TILE_SIDE : TILE_SIDE,
                         &picture->result.error)) {
            return false;
        }
    }
    picture->mosaic = &picture->mosaics[__builtin_ctz(request->layers)];
    return true;
}

static void plan(void *data) {
    Picture *picture = data;
    const PictureRequest *request = &picture->request;
    if (!plan_mosaics(picture)) {
        conclude(picture);
        return;
    }
    if (request->moving && !is_whole(picture)) {
        picture->learnt = request->hindsight;
        depths_retain(picture->learnt.depths);
    }
    if (picture->mosaic->tesserae.count > 0) {
        cull(picture);
    } else {
        finish_drawing(picture);
    }
}

// On the render thread

static void end_tessera(Picture *picture) {
    const Tessera *tessera = &picture->mosaic->tesserae.items[picture->tesserae_drawn++];
    for (Layer layer = 0; layer < LAYER_COUNT; layer++) {
        if (picture->tile.readbacks[layer]) {
            mosaic_place(&picture->mosaics[layer], tessera,
                         g_steal_pointer(&picture->tile.readbacks[layer]));
        }
    }
    picture->result.cost.items += picture->passes.items;
    picture->learnt.simplifies = picture->passes.simplifies;
    if (is_whole(picture) && !picture->learnt.depths) {
        picture->learnt.depths = g_steal_pointer(&picture->depths);
    }
    g_clear_pointer(&picture->depths, depths_release);
}

static void take_tile(Tile *tile) {
    Picture *picture = (Picture *)tile;
    if (tile->failed) {
        picture->result.error = tile->error;
        conclude(picture);
        return;
    }
    if (tile->is_last) {
        end_tessera(picture);
    }
    if (picture->tesserae_drawn < picture->mosaic->tesserae.count) {
        pool_submit(picture->pipeline->pool, lane_of(picture), cull, picture);
    } else {
        finish_drawing(picture);
    }
}

// The interface

static void admit_stills(Pipeline *pipeline) {
    size_t most = pool_width(pipeline->pool) * MOST_STILLS_A_THREAD;
    for (GList *link = pipeline->waiting.head, *next = NULL; link && pipeline->stills < most;
         link = next) {
        next = link->next;
        Picture *picture = link->data;
        if (pipeline->stills == 0 ||
            pipeline->still_bytes + bytes_of(picture) <= MOST_STILL_BYTES) {
            g_queue_delete_link(&pipeline->waiting, link);
            picture->counted = true;
            pipeline->turn = MAX(pipeline->turn, picture->turn);
            pipeline->stills++;
            pipeline->still_bytes += bytes_of(picture);
            pool_submit(pipeline->pool, LANE_BACKGROUND, plan, picture);
        }
    }
}

// It comes a turn after its asker's last, so nobody waits behind more than one of each other's.
static void wait_for_turn(Pipeline *pipeline, Picture *picture) {
    picture->turn = pipeline->turn;
    GList *before = NULL;
    for (GList *link = pipeline->waiting.head; link && !picture->request.is_sequel;
         link = link->next) {
        const Picture *other = link->data;
        if (other->request.asker == picture->request.asker) {
            picture->turn = MAX(picture->turn, other->turn + 1);
        }
        before = other->turn <= picture->turn ? link : before;
    }
    g_queue_insert_after(&pipeline->waiting, before, picture);
}

Picture *picture_start(Pipeline *pipeline, const PictureRequest *request) {
    Picture *picture = g_new0(Picture, 1);
    picture->pipeline = pipeline;
    picture->request = *request;
    picture->tile = (Tile){
        .list = &picture->list,
        .canvas = {request->background, request->transparent, request->antialiased},
        .urgent = request->urgent,
        .cancelled = &picture->cancelled,
        .finished = take_tile,
    };
    snapshot_retain(request->snapshot);
    depths_retain(request->hindsight.depths);
    pipeline->pictures++;
    if (request->urgent) {
        pool_submit(pipeline->pool, LANE_FRAME, plan, picture);
    } else {
        wait_for_turn(pipeline, picture);
        admit_stills(pipeline);
    }
    return picture;
}

void picture_cancel(Picture *picture) {
    picture->cancelled = true;
    if (g_queue_remove(&picture->pipeline->waiting, picture)) {
        conclude(picture);
    }
}

Pipeline *pipeline_new(Loop *loop, Pool *pool, Resources *resources, Error *error) {
    RenderThread *thread = render_thread_new(resources, error);
    return thread ? g_memdup2(&(Pipeline){loop, pool, thread}, sizeof(Pipeline)) : NULL;
}

void pipeline_free(Pipeline *pipeline) {
    render_thread_free(pipeline->thread);
    g_free(pipeline);
}

bool pipeline_is_busy(const Pipeline *pipeline) {
    return pipeline->pictures > 0;
}

const char *pipeline_renderer(const Pipeline *pipeline) {
    return renderer_name(render_thread_renderer(pipeline->thread));
}

bool pipeline_is_software(const Pipeline *pipeline) {
    return renderer_is_software(render_thread_renderer(pipeline->thread));
}

void pipeline_collect(Pipeline *pipeline) {
    render_thread_collect(pipeline->thread);
}
