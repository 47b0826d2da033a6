#include "stream/picture.h"

#include <string.h>

#include "draw/coverage.h"
#include "image/encode.h"
#include "render/prepare.h"
#include "render/render_thread.h"
#include "stream/ids.h"

// Tiles bound the device's memory, and how long an urgent picture waits behind a large one. A
// still's depend on nothing but its size and antialiasing, so neither do its pixels.
enum { TILE_SIDE = 4096, ANTIALIASED_TILE_SIDE = 2048 };

// Drawing is quicker than encoding, so without these the pixels of queued stills would pile up.
// The largest picture leaves room for small ones.
enum { MOST_STILLS_A_THREAD = 2 };
#define MOST_STILL_BYTES (GIB + 256 * MIB)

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

    Region area;          // all else is background
    LIST(DrawList) lists; // one for each of the area's tiles
    size_t tiles_drawn;
    Shortfall shortfall;
    uint8_t *mosaic; // where several tiles are put together
    PictureResult result;
};

static void admit_stills(Pipeline *pipeline);

static Lane lane_of(const Picture *picture) {
    return picture->request.urgent ? LANE_FRAME : LANE_BACKGROUND;
}

static size_t bytes_of(const Picture *picture) {
    return (size_t)picture->request.camera.width * (size_t)picture->request.camera.height * 4;
}

static double milliseconds_since(int64_t start) {
    return (double)(g_get_monotonic_time() - start) / 1000;
}

// On the main thread

static void report_drawn(void *data) {
    const PictureRequest *request = &((Picture *)data)->request;
    request->drawn(request->data, &(Hindsight){0});
}

static void report_done(void *data) {
    Picture *picture = data;
    Pipeline *pipeline = picture->pipeline;
    if (picture->counted) {
        pipeline->stills--;
        pipeline->still_bytes -= bytes_of(picture);
        admit_stills(pipeline);
    }
    if (!fail_if_cancelled(&picture->cancelled, &picture->result.error)) {
        picture->result.ok = false;
        g_clear_pointer(&picture->result.image, g_bytes_unref);
    }
    picture->request.done(picture->request.data, &picture->result);

    g_clear_pointer(&picture->result.image, g_bytes_unref);
    LIST_EACH (list, &picture->lists) {
        draw_list_clear(list);
    }
    list_free(&picture->lists);
    list_free(&picture->result.identities);
    snapshot_release(picture->request.snapshot);
    g_free(picture);
    pipeline->pictures--;
}

// On any thread

static void conclude(Picture *picture) {
    g_clear_pointer(&picture->tile.readback, readback_release);
    g_clear_pointer(&picture->mosaic, g_free);
    loop_post(picture->pipeline->loop, report_done, picture);
}

static void draw_next_tile(Picture *picture) {
    picture->tile.list = &picture->lists.items[picture->tiles_drawn];
    render_thread_submit(picture->pipeline->thread, &picture->tile);
}

// On the pool

static void encode(void *data) {
    Picture *picture = data;
    const PictureRequest *request = &picture->request;
    PictureResult *result = &picture->result;
    Region area = picture->area;
    Regions regions = request->regions.count ? request->regions : (Regions){1, {area}};
    Drawing drawing = {regions.count, .pool = picture->pipeline->pool, lane_of(picture),
                       &picture->cancelled};
    const uint8_t *all = picture->mosaic ? picture->mosaic : picture->tile.pixels.rgba;
    for (size_t i = 0; i < regions.count; i++) {
        Region r = regions.items[i];
        drawing.parts[i] =
            (Inset){r.width, r.height, {r.width, r.height, g_malloc(region_area(r) * 4)}};
        for (int y = 0; y < r.height; y++) {
            memcpy(drawing.parts[i].part.rgba + (size_t)y * r.width * 4,
                   all + ((size_t)(r.y - area.y + y) * area.width + r.x - area.x) * 4,
                   (size_t)r.width * 4);
        }
    }
    int64_t start = g_get_monotonic_time();
    if (request->encode) {
        result->ok = request->encode(request->data, &drawing, &result->error);
    } else {
        result->image = request->ids
                            ? ids_renumber(&drawing.parts->part, &result->identities)
                            : encode_png(drawing.parts, request->transparent, drawing.pool,
                                         drawing.lane, &picture->cancelled, &result->error);
        result->ok = result->image != NULL;
    }
    for (size_t i = 0; i < regions.count; i++) {
        g_free(drawing.parts[i].part.rgba);
    }
    result->cost.encode_ms = milliseconds_since(start);
    conclude(picture);
}

static void prepare_in_background(void *data) {
    Picture *picture = data;
    shortfall_prepare(&picture->shortfall, picture->pipeline->pool, LANE_BACKGROUND);
    draw_next_tile(picture);
}

// The size of the fewest equal parts that are no larger than `most`.
static int part_size(int whole, int most) {
    int parts = (whole + most - 1) / most;
    return (whole + parts - 1) / parts;
}

static void make_lists(Picture *picture) {
    const Camera *camera = &picture->request.camera;
    PictureCost *cost = &picture->result.cost;
    int64_t start = g_get_monotonic_time();
    int most = picture->request.antialiased ? ANTIALIASED_TILE_SIDE : TILE_SIDE;
    // An exact picture's pixels must not depend on how its scene is bounded.
    const PictureRequest *request = &picture->request;
    Identities *identities = request->ids ? &picture->result.identities : NULL;
    Region area = picture->area =
        identities ? request->regions.items[0] : (Region){0, 0, camera->width, camera->height};
    int width = part_size(area.width, most), height = part_size(area.height, most);
    // The last ones may overhang, so that all can use one framebuffer.
    for (int y = area.y; y < area.y + area.height; y += height) {
        for (int x = area.x; x < area.x + area.width && !picture->cancelled; x += width) {
            list_push(&picture->lists,
                      draw_list_new(request->snapshot, camera, (Region){x, y, width, height},
                                    request->pickable_only, identities));
            cost->items += list_last(&picture->lists)->items;
            cost->triangles += list_last(&picture->lists)->triangles;
        }
    }
    cost->cull_ms = milliseconds_since(start);
}

static bool make_mosaic(Picture *picture, Error *error) {
    picture->mosaic = g_try_malloc(bytes_of(picture));
    return picture->mosaic ||
           fail(error, ERROR_LIMIT, "no memory for a %d x %d picture; ask for a smaller one",
                picture->request.camera.width, picture->request.camera.height);
}

static void cull(void *data) {
    Picture *picture = data;
    make_lists(picture);
    if (picture->cancelled ||
        (picture->lists.count > 1 && !make_mosaic(picture, &picture->result.error))) {
        conclude(picture);
        return;
    }
    Pool *pool = picture->pipeline->pool;
    picture->shortfall = shortfall_find(picture->lists.items, picture->lists.count);
    if (shortfall_is_large(&picture->shortfall)) {
        pool_submit(pool, LANE_BACKGROUND, prepare_in_background, picture);
        return;
    }
    shortfall_prepare(&picture->shortfall, pool, lane_of(picture));
    draw_next_tile(picture);
}

// On the render thread

static void paste_tile(Picture *picture) {
    Region area = picture->area, region = picture->tile.list->region;
    int left = region.x - area.x, top = region.y - area.y;
    size_t row_bytes = (size_t)MIN(region.width, area.width - left) * 4;
    for (int y = 0; y < MIN(region.height, area.height - top); y++) {
        memcpy(picture->mosaic + ((size_t)(top + y) * area.width + left) * 4,
               picture->tile.pixels.rgba + (size_t)y * region.width * 4, row_bytes);
    }
    g_clear_pointer(&picture->tile.readback, readback_release);
}

static void take_tile(Tile *tile) {
    Picture *picture = (Picture *)tile;
    if (!tile->readback) {
        picture->result.error = tile->error;
        conclude(picture);
        return;
    }
    if (picture->mosaic) {
        paste_tile(picture);
    }
    if (++picture->tiles_drawn < picture->lists.count) {
        draw_next_tile(picture);
        return;
    }
    PictureCost *cost = &picture->result.cost;
    cost->draw_ms = tile->milliseconds;
    cost->draw_calls = tile->cost.draw_calls;
    cost->uploaded_bytes = tile->cost.uploaded_bytes;
    if (picture->request.drawn) {
        loop_post(picture->pipeline->loop, report_drawn, picture);
    }
    pool_submit(picture->pipeline->pool, lane_of(picture), encode, picture);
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
            pool_submit(pipeline->pool, LANE_BACKGROUND, cull, picture);
        }
    }
}

// It comes a turn after its asker's last, so nobody waits behind more than one of each other's.
static void wait_for_turn(Pipeline *pipeline, Picture *picture) {
    picture->turn = pipeline->turn;
    GList *before = NULL;
    for (GList *link = pipeline->waiting.head; link; link = link->next) {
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
        .canvas = {request->background, request->transparent, request->antialiased},
        .urgent = request->urgent,
        .cancelled = &picture->cancelled,
        .finished = take_tile,
    };
    snapshot_retain(request->snapshot);
    pipeline->pictures++;
    if (request->urgent) {
        pool_submit(pipeline->pool, LANE_FRAME, cull, picture);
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
