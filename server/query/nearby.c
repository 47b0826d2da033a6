#include "query/nearby.h"

#include "draw/cull.h"
#include "query/kept.h"
#include "query/raycast.h"

typedef struct {
    const Nearby *nearby;
    Frustum frustum; // of the pixel's centre alone
    bool found;
    double gap, depth; // of the best so far; until there is one, the gap is the radius
    Hit hit;

    // Of the instance at hand.
    const Placed *placed;
    Kept kept;
    const uint8_t *edges;
    double half_width;
} Search;

// A point of an element.
typedef struct {
    size_t element, from, to; // the last two are corners
    double share;             // of the way between them
    Vec3 pixel;               // with its depth as z
    double gap;
} Candidate;

static bool is_hidden(const Search *search, const Candidate *candidate) {
    const Nearby *nearby = search->nearby;
    const Camera *camera = nearby->camera;
    bool covers = nearby->sought == SEEK_STROKES && candidate->gap == 0;
    Cast cast = {covers ? camera_ray(camera, nearby->x, nearby->y)
                        : camera_ray(camera, candidate->pixel.x, candidate->pixel.y),
                 &camera->pose, faces_of_layer(nearby->on_top)};
    // A stroke is drawn a pixel's worth nearer, so that it shows on the face that it lies in.
    bool is_stroke = search->placed->item->geometry->mesh.topology != TOPOLOGY_TRIANGLES;
    double depth = candidate->pixel.z, pixel = camera_pixel_size(camera);
    // A cap's rim may lie within the walls by the rounding of its floats.
    double rounding = search->placed->cut.planes || search->placed->cut.cap ? 1e-5 : 1e-7;
    depth -= !is_stroke             ? depth * rounding
             : camera->orthographic ? pixel
                                    : depth * lesser(pixel, 0.01);
    cast.ray.far = depth / -vec3_dot(cast.ray.direction, camera->pose.axes[2]);
    Hits hits = query_raycast(nearby->snapshot, &cast);
    bool hidden = hits.count > 0;
    list_free(&hits);
    return hidden;
}

static void consider(Search *search, const Candidate *candidate) {
    const double tie = 1e-6;
    const Nearby *nearby = search->nearby;
    bool better = !search->found ? candidate->gap <= search->gap
                                 : candidate->gap < search->gap - tie ||
                                       (candidate->gap <= search->gap + tie &&
                                        candidate->pixel.z < search->depth);
    if (!better || (nearby->sought != SEEK_OUTLINES && is_hidden(search, candidate))) {
        return;
    }
    double weights[3] = {0};
    weights[candidate->from] = 1 - candidate->share;
    weights[candidate->to] += candidate->share;
    Ray ray = camera_ray(nearby->camera, candidate->pixel.x, candidate->pixel.y);
    Hit *hit = &search->hit;
    *hit = hit_on(search->placed, candidate->element, weights, ray.direction);
    hit->distance = vec3_length(vec3_sub(hit->position, ray.origin));
    const Mesh *mesh = &search->placed->item->geometry->mesh;
    hit->edge[0] = mesh_vertex(mesh, candidate->element, candidate->from);
    hit->edge[1] = mesh_vertex(mesh, candidate->element, candidate->to);
    search->found = true;
    search->gap = candidate->gap;
    search->depth = candidate->pixel.z;
}

// A point is drawn as a square.
static void try_corner(Search *search, size_t element, size_t corner, Vec3 point) {
    const Nearby *nearby = search->nearby;
    Vec3 seen = camera_point(nearby->camera, point);
    if (-seen.z >= nearby->camera->near && -seen.z <= nearby->camera->far &&
        kept_holds(&search->kept, point)) {
        Vec3 pixel = camera_project(nearby->camera, seen);
        double gap = hypot(greater(0, fabs(pixel.x - nearby->x) - search->half_width),
                           greater(0, fabs(pixel.y - nearby->y) - search->half_width));
        consider(search, &(Candidate){element, corner, corner, 0, pixel, gap});
    }
}

// The shares of the way between two depths that lie between the near plane and the far one.
static bool clip_depths(const Camera *camera, double from, double to, double span[2]) {
    if (from == to) {
        span[0] = 0;
        span[1] = 1;
        return from >= camera->near && from <= camera->far;
    }
    double near = (camera->near - from) / (to - from), far = (camera->far - from) / (to - from);
    span[0] = greater(0, lesser(near, far));
    span[1] = lesser(1, greater(near, far));
    return span[0] <= span[1];
}

// `miss` goes to the pixel from the nearest point of a segment that runs along `across`.
static double gap_to_line(Vec3 miss, Vec3 across, double half_width) {
    if (half_width == 0 || line_has_round_ends(2 * half_width)) {
        return greater(0, vec3_length(miss) - half_width);
    }
    Vec3 along = vec3_length(across) > 0 ? vec3_unit(across) : VEC3(1, 0, 0);
    return hypot(greater(0, fabs(vec3_cross(miss, along).z) - half_width),
                 greater(0, fabs(vec3_dot(miss, along)) - 1e-6));
}

static void try_side(Search *search, size_t element, size_t from, size_t to,
                     const Vec3 corners[3]) {
    const Nearby *nearby = search->nearby;
    const Camera *camera = nearby->camera;
    Vec3 start = camera_point(camera, corners[from]), end = camera_point(camera, corners[to]);
    Vec3 run = vec3_sub(end, start);
    double span[2];
    if (!clip_depths(camera, -start.z, -end.z, span) ||
        !kept_span(&search->kept, corners[from], vec3_sub(corners[to], corners[from]), span)) {
        return;
    }
    Vec3 a = camera_project(camera, vec3_along(start, run, span[0]));
    Vec3 b = camera_project(camera, vec3_along(start, run, span[1]));
    Vec3 across = VEC3(b.x - a.x, b.y - a.y, 0), aim = VEC3(nearby->x - a.x, nearby->y - a.y, 0);
    double share = lesser(1, greater(0, vec3_dot(aim, across) / vec3_dot(across, across)));
    double gap = gap_to_line(vec3_along(aim, across, -share), across, search->half_width);
    // Perspective crowds the far end on the screen.
    share = camera->orthographic ? share : share * a.z / (share * a.z + (1 - share) * b.z);
    share = span[0] + share * (span[1] - span[0]);
    Vec3 pixel = camera_project(camera, vec3_along(start, run, share));
    consider(search, &(Candidate){element, from, to, share, pixel, gap});
}

static bool is_culled(const Search *search, const Vec3 corners[3]) {
    const Camera *camera = search->nearby->camera;
    Vec3 direction = camera->orthographic ? vec3_scale(camera->pose.axes[2], -1)
                                          : vec3_sub(corners[0], camera->pose.origin);
    Cull cull = placed_cull(search->placed);
    return cull != CULL_NONE &&
           shows_front(search->placed, corners, direction) != (cull == CULL_BACK);
}

static bool try_element(void *data, size_t element) {
    Search *search = data;
    Sought sought = search->nearby->sought;
    Vec3 corners[3] = {0};
    size_t count = placed_corners(search->placed, element, corners);
    if (count == 3 && is_culled(search, corners)) {
        return true;
    }
    for (size_t i = 0; i < count; i++) {
        bool is_side =
            count == 3 ? !search->edges || search->edges[element] >> i & 1 : i + 1 < count;
        if (sought == SEEK_VERTICES || (count == 1 && sought == SEEK_STROKES)) {
            try_corner(search, element, i, corners[i]);
        } else if (is_side) {
            try_side(search, element, i, (i + 1) % count, corners);
        }
    }
    return true;
}

static bool comes_near(void *data, const Box *box) {
    const Search *search = data;
    return frustum_reaches(&search->frustum, box, search->gap + search->half_width + 1e-3,
                           &(unsigned){0});
}

static Verdict may_be_near(void *data, const Box *box, const Item *item,
                           unsigned *notes G_GNUC_UNUSED) {
    const Search *search = data;
    const Identity *within = search->nearby->within;
    if (item && (!item->pickable || (within && item->path != within->item->path))) {
        return VISIT_PRUNE;
    }
    double reach =
        search->gap + (search->nearby->sought == SEEK_STROKES ? stroke_reach(item) : 1e-3);
    return frustum_reaches(&search->frustum, box, reach, &(unsigned){0}) ? VISIT_CONTINUE
                                                                         : VISIT_PRUNE;
}

static Verdict try_shape(void *data, const Placed *placed) {
    Search *search = data;
    const Nearby *nearby = search->nearby;
    const Item *item = placed->item;
    if (nearby->within && !identity_equal(nearby->within, &(Identity){item, placed->trail})) {
        return VISIT_CONTINUE;
    }
    search->placed = placed;
    search->kept = kept_of(placed);
    search->edges = nearby->sought == SEEK_EDGES ? geometry_edges(item->geometry) : NULL;
    search->half_width =
        nearby->sought == SEEK_STROKES
            ? stroke_width(&item->material->appearance, item->geometry->mesh.topology) / 2
            : 0;
    mesh_tree_search(geometry_tree(item->geometry), &placed->world, comes_near, try_element,
                     search);
    return VISIT_CONTINUE;
}

bool query_nearby(const Nearby *nearby, Hit *hit) {
    const Camera *camera = nearby->camera;
    Vec3 at = camera_across(camera, nearby->x, nearby->y);
    Search search = {nearby, frustum_new(camera, (Window){at.x, at.x, at.y, at.y}),
                     .gap = nearby->radius};
    unsigned faces = faces_of_layer(nearby->on_top);
    unsigned strokes = nearby->on_top ? TRAIT_ON_TOP_STROKES : TRAIT_STROKES;
    visit_shown(nearby->snapshot,
                &(Visitor){&search, .bounds = may_be_near, .shape = try_shape, .eye = &camera->pose,
                           .along = camera_ray(camera, nearby->x, nearby->y).direction,
                           .only = nearby->sought == SEEK_STROKES    ? strokes
                                   : nearby->sought == SEEK_OUTLINES ? faces
                                                                     : faces | strokes});
    if (search.found) {
        *hit = search.hit;
    }
    return search.found;
}
