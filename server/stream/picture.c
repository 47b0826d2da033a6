#include "stream/picture.h"

#include "stream/stages.h"

// Drawing is quicker than encoding, so without these the pixels of queued stills would pile up.
// The largest picture leaves room for small ones.
enum { MOST_STILLS_A_THREAD = 2 };
#define MOST_STILL_BYTES (GIB + 256 * MIB)

#define SHADOWS_KEPT_US (5 * G_TIME_SPAN_SECOND)

struct Pipeline {
    Loop *loop;
    Pool *pool;
    RenderThread *thread;
    GQueue waiting; // stills, which are the pictures that are not urgent, in the order of turns
    uint64_t turn;  // of the last still that was admitted
    size_t pictures, stills, still_bytes;
    ShadowCache shadow_cache;
};

struct Picture {
    Stages stages;
    Pipeline *pipeline;
    PictureRequest request;
    atomic_bool cancelled;
    bool counted; // among the pipeline's stills
    uint64_t turn;
    Hindsight learnt;
    PictureResult result;
};

static void admit_stills(Pipeline *pipeline);

static size_t bytes_of(const Picture *picture) {
    return (size_t)picture->request.camera.width * (size_t)picture->request.camera.height * 4 *
           (size_t)__builtin_popcount(picture->request.layers);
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
    overlays_release(&picture->request.overlays);
    snapshot_release(picture->request.snapshot);
    g_free(picture);
    pipeline->pictures--;
}

// On the pool, or on any thread if it has failed

static void conclude(Picture *picture) {
    stages_clear(&picture->stages);
    loop_post(picture->pipeline->loop, report_done, picture);
}

static void encode(Picture *picture) {
    Stages *stages = &picture->stages;
    const Sitting *drawn = &stages->picture;
    PictureResult *result = &picture->result;
    Drawing drawing = {drawn->regions.count, .identities = &stages->identities,
                       stages->workshop.pool, stages->workshop.lane, &picture->cancelled};
    for (size_t i = 0; i < drawing.count; i++) {
        drawing.parts[i] = drawn->mosaics[LAYER_COLOR].parts[i];
        canvas_background(&drawn->tile.canvas, drawing.parts[i].around);
    }
    for (Layer layer = LAYER_COLOR + 1; layer < LAYER_COUNT; layer++) {
        drawing.data[layer] = drawn->mosaics[layer].parts[0];
    }
    int64_t start = g_get_monotonic_time();
    result->ok = picture->request.encode(picture->request.data, &drawing, &result->error);
    result->cost.encode_ms = (double)(g_get_monotonic_time() - start) / 1000;
}

static void on_drawn(Stages *stages, bool ok) {
    Picture *picture = (Picture *)stages;
    if (ok && picture->request.drawn) {
        picture->learnt = stages->picture.learnt;
        depths_retain(picture->learnt.depths);
        loop_post(picture->pipeline->loop, report_drawn, picture);
    }
    if (ok) {
        encode(picture);
    }
    conclude(picture);
}

static void draw(void *picture) {
    stages_start(&((Picture *)picture)->stages);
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
            pool_submit(pipeline->pool, LANE_BACKGROUND, draw, picture);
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
    picture->stages = (Stages){
        &picture->request,
        {pipeline->pool, request->urgent ? LANE_FRAME : LANE_BACKGROUND, pipeline->thread,
         request->moving, &picture->cancelled, &picture->result.cost, &picture->result.error},
        &pipeline->shadow_cache,
        on_drawn,
    };
    overlays_retain(&request->overlays);
    snapshot_retain(request->snapshot);
    depths_retain(request->hindsight.depths);
    pipeline->pictures++;
    if (request->urgent) {
        pool_submit(pipeline->pool, LANE_FRAME, draw, picture);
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
    shadow_cache_expire(&pipeline->shadow_cache, INT64_MAX);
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

DeviceHealth pipeline_health(const Pipeline *pipeline) {
    return render_thread_health(pipeline->thread);
}

void pipeline_collect(Pipeline *pipeline) {
    render_thread_collect(pipeline->thread);
}

void pipeline_tidy(Pipeline *pipeline) {
    if (shadow_cache_expire(&pipeline->shadow_cache, g_get_monotonic_time() - SHADOWS_KEPT_US)) {
        pipeline_collect(pipeline);
    }
}
