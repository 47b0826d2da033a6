#include "draw/depths.h"

// Each level has the farthest value of every square of so many cells of the level below.
enum { SHIFT = 3, SIDE = 1 << SHIFT, LEVELS = 3 };

// A device snaps vertices to a fraction of a pixel, and interpolates depth in floats.
#define PIXEL_SLACK 0.125
#define DEPTH_SLACK 1e-4
#define ORTHOGRAPHIC_DEPTH_SLACK 3e-5 // a cap may be drawn nearly that much too near

typedef struct {
    int width, height;
    const float *values; // larger is nearer
} Level;

struct Depths {
    Camera camera;
    Region region;
    GBytes *bytes;
    Level levels[LEVELS];
};

static float farther(float a, float b) {
    return b < a ? b : a;
}

// With a constant `columns`, the compiler takes each row in one or two instructions.
static inline float farthest_in(const float *values, size_t stride, int columns, int rows) {
    float least[SIDE];
    for (int x = 0; x < columns; x++) {
        least[x] = values[x];
    }
    for (int y = 1; y < rows; y++) {
        for (int x = 0; x < columns; x++) {
            least[x] = farther(least[x], values[y * stride + x]);
        }
    }
    float result = values[0];
    for (int x = 0; x < columns; x++) {
        result = farther(result, least[x]);
    }
    return result;
}

static Level reduce(const Level *below) {
    int width = (below->width + SIDE - 1) / SIDE, height = (below->height + SIDE - 1) / SIDE;
    float *values = g_new0(float, (size_t)width *height), *into = values;
    for (int y = 0; y < below->height; y += SIDE) {
        int rows = MIN(SIDE, below->height - y), x = 0;
        const float *row = below->values + (size_t)y * below->width;
        for (; x + SIDE <= below->width; x += SIDE) {
            *into++ = farthest_in(row + x, below->width, SIDE, rows);
        }
        if (x < below->width) {
            *into++ = farthest_in(row + x, below->width, below->width - x, rows);
        }
    }
    return (Level){width, height, values};
}

Depths *depths_new(const Camera *camera, Region region, GBytes *values) {
    Depths *depths = g_atomic_rc_box_new(Depths);
    *depths = (Depths){
        *camera, region, values, {{region.width, region.height, g_bytes_get_data(values, NULL)}}};
    for (int level = 1; level < LEVELS; level++) {
        depths->levels[level] = reduce(&depths->levels[level - 1]);
    }
    return depths;
}

Depths *depths_retain(const Depths *depths) {
    return depths ? g_atomic_rc_box_acquire((Depths *)depths) : NULL;
}

static void clear(void *self) {
    Depths *depths = self;
    g_bytes_unref(depths->bytes);
    for (int level = 1; level < LEVELS; level++) {
        g_free((float *)depths->levels[level].values);
    }
}

void depths_release(const Depths *depths) {
    if (depths) {
        g_atomic_rc_box_release_full((Depths *)depths, clear);
    }
}

const Camera *depths_camera(const Depths *depths) {
    return &depths->camera;
}

// A footprint, in whole pixels from the region's corner.
typedef struct {
    int low[FOOTPRINT_AXES], high[FOOTPRINT_AXES];
    float value; // what the depth buffer would hold at its nearest
} Probe;

// Inclusive, in pixels.
typedef struct {
    int left, top, right, bottom;
} Span;

static bool any_pixel(const Level *pixels, const Probe *probe, Span span) {
    for (int y = span.top; y <= span.bottom; y++) {
        const float *row = pixels->values + (size_t)y * pixels->width;
        int from = MAX(span.left, MAX(probe->low[ALONG_SUM] - y, probe->low[ALONG_DIFFERENCE] + y));
        int to =
            MIN(span.right, MIN(probe->high[ALONG_SUM] - y, probe->high[ALONG_DIFFERENCE] + y));
        for (int x = from; x <= to; x++) {
            if (row[x] <= probe->value) {
                return true;
            }
        }
    }
    return false;
}

static bool any_cell(const Depths *depths, const Probe *probe, int level, Span span) {
    const Level *cells = &depths->levels[level];
    int shift = level * SHIFT;
    for (int y = span.top >> shift; y <= span.bottom >> shift; y++) {
        for (int x = span.left >> shift; x <= span.right >> shift; x++) {
            if (cells->values[y * cells->width + x] > probe->value) {
                continue;
            }
            Span part = {MAX(span.left, x << shift), MAX(span.top, y << shift),
                         MIN(span.right, ((x + 1) << shift) - 1),
                         MIN(span.bottom, ((y + 1) << shift) - 1)};
            if (level == 1 ? any_pixel(depths->levels, probe, part)
                           : any_cell(depths, probe, level - 1, part)) {
                return true;
            }
        }
    }
    return false;
}

// As uniforms.c projects it.
static double value_at(const Camera *camera, double depth) {
    if (camera->orthographic) {
        return (camera->far - depth) / (camera->far - camera->near) + ORTHOGRAPHIC_DEPTH_SLACK;
    }
    double nearness = camera->endless ? 0 : camera->near / camera->far;
    return (camera->near / depth * (1 + DEPTH_SLACK) - nearness) / (1 - nearness);
}

// Shifted, so that cutting off the fraction rounds down. Anything further out is off any picture.
static int floor_within_reach(double value) {
    const double REACH = 1 << 20;
    return (int)(lesser(REACH, greater(-REACH, value)) + REACH) - (int)REACH;
}

bool depths_let_through(const Depths *depths, const Footprint *footprint) {
    if (!(footprint->depth > 0)) {
        return true;
    }
    Region region = depths->region;
    const int corner[] = {region.x, region.y, region.x + region.y, region.x - region.y};
    Probe probe = {.value = (float)lesser(2, value_at(&depths->camera, footprint->depth))};
    for (int axis = 0; axis < FOOTPRINT_AXES; axis++) {
        probe.low[axis] = -floor_within_reach(PIXEL_SLACK - footprint->low[axis]) - corner[axis];
        probe.high[axis] = floor_within_reach(footprint->high[axis] + PIXEL_SLACK) - corner[axis];
    }
    Span span = {MAX(probe.low[ALONG_X], 0), MAX(probe.low[ALONG_Y], 0),
                 MIN(probe.high[ALONG_X], region.width - 1),
                 MIN(probe.high[ALONG_Y], region.height - 1)};
    bool is_small = MAX(span.right - span.left, span.bottom - span.top) < 4 * SIDE;
    return span.left <= span.right && span.top <= span.bottom &&
           any_cell(depths, &probe, is_small ? 1 : LEVELS - 1, span);
}
