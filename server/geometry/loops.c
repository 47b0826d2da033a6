#include "geometry/loops.h"

// With more open chains than this, each is closed on itself.
enum { MOST_BRIDGED = 8192 };

#define NO_END UINT32_MAX

// A run of the joining's route.
typedef struct {
    size_t first, count;
    bool backward;
} Chain;

// A segment's ends are numbered twice its own, and one more.
typedef struct {
    const Vec3 *points;
    const LoopSegment *segments;
    uint32_t *first_end; // of the unused ones at each point
    uint32_t *next_end;  // at the same point
    bool *is_odd;        // a point has an odd number of unused ends
    LIST(uint32_t) route;
    LIST(Chain) open;
    Outline outline;
} Joining;

static uint32_t point_at(const Joining *joining, uint32_t end) {
    return end % 2 ? joining->segments[end / 2].to : joining->segments[end / 2].from;
}

static void use_up(Joining *joining, uint32_t end) {
    uint32_t point = point_at(joining, end), *link = &joining->first_end[point];
    while (*link != end) {
        link = &joining->next_end[*link];
    }
    *link = joining->next_end[end];
    joining->is_odd[point] ^= true;
}

// Where solids touch, several segments meet, and only one that starts there keeps the winding.
static uint32_t way_on(const Joining *joining, uint32_t point) {
    uint32_t end = joining->first_end[point];
    while (end != NO_END && end % 2) {
        end = joining->next_end[end];
    }
    return end != NO_END ? end : joining->first_end[point];
}

static Chain follow(Joining *joining, uint32_t point) {
    Chain chain = {joining->route.count};
    double forward = 0;
    list_push(&joining->route, point);
    for (uint32_t end; (end = way_on(joining, point)) != NO_END;) {
        use_up(joining, end);
        use_up(joining, end ^ 1);
        uint32_t next = point_at(joining, end ^ 1);
        double length = vec3_length(vec3_sub(joining->points[next], joining->points[point]));
        forward += end % 2 ? -length : length;
        list_push(&joining->route, point = next);
    }
    chain.count = joining->route.count - chain.first;
    chain.backward = forward < 0;
    return chain;
}

static Vec3 chain_point(const Joining *joining, const Chain *chain, size_t step) {
    size_t at = chain->first + (chain->backward ? chain->count - 1 - step : step);
    return joining->points[joining->route.items[at]];
}

static void draw(Joining *joining, const Chain *chain, size_t count) {
    for (size_t step = 0; step < count; step++) {
        list_push(&joining->outline.points, (OutlinePoint){chain_point(joining, chain, step)});
    }
}

static void end_contour(Joining *joining) {
    list_push(&joining->outline.ends, joining->outline.points.count);
}

// Takes the open chain that starts nearest to the point, unless `home` is as near.
static bool take_nearest(Joining *joining, Vec3 point, Vec3 home, Chain *chain) {
    Chain *best = NULL;
    double least = vec3_length(vec3_sub(home, point));
    LIST_EACH (other, &joining->open) {
        double gap = vec3_length(vec3_sub(chain_point(joining, other, 0), point));
        best = gap < least ? other : best;
        least = lesser(least, gap);
    }
    if (best) {
        *chain = *best;
        *best = list_pop(&joining->open);
    }
    return best != NULL;
}

static void bridge_cracks(Joining *joining) {
    bool searches = joining->open.count <= MOST_BRIDGED;
    while (joining->open.count > 0) {
        Chain chain = list_pop(&joining->open);
        Vec3 home = chain_point(joining, &chain, 0);
        do {
            draw(joining, &chain, chain.count);
        } while (searches && take_nearest(joining, chain_point(joining, &chain, chain.count - 1),
                                          home, &chain));
        end_contour(joining);
    }
}

Outline loops_join(const Vec3 *points, size_t point_count, const LoopSegment *segments,
                   size_t segment_count) {
    g_autofree uint32_t *first_end = g_new(uint32_t, point_count);
    g_autofree uint32_t *next_end = g_new(uint32_t, segment_count * 2);
    g_autofree bool *is_odd = g_new0(bool, point_count);
    Joining joining = {points, segments, first_end, next_end, is_odd};
    for (size_t point = 0; point < point_count; point++) {
        first_end[point] = NO_END;
    }
    for (uint32_t end = 0; end < segment_count * 2; end++) {
        uint32_t point = point_at(&joining, end);
        next_end[end] = first_end[point];
        first_end[point] = end;
        is_odd[point] ^= true;
    }
    // Once the chains between odd points are gone, every walk comes back to its start.
    for (uint32_t point = 0; point < point_count; point++) {
        if (is_odd[point]) {
            list_push(&joining.open, follow(&joining, point));
        }
    }
    for (uint32_t point = 0; point < point_count; point++) {
        if (first_end[point] != NO_END) {
            Chain loop = follow(&joining, point);
            draw(&joining, &loop, loop.count - 1);
            end_contour(&joining);
        }
    }
    bridge_cracks(&joining);
    list_free(&joining.route);
    list_free(&joining.open);
    return joining.outline;
}
