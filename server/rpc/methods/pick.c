// What a view shows at a pixel, or in a rectangle.
#include "query/pick.h"

#include "rpc/hits.h"
#include "rpc/open_view.h"
#include "rpc/paths.h"
#include "stream/unpack.h"

static const Field SEEN = {"frame", FIELD_INTEGER,
                           "Use this frame's camera and size, in place of the present ones.",
                           RANGE_COUNT(1), .automatic = true};
static const Field X = {"x", FIELD_NUMBER, "From the left; a whole number is a pixel's centre.",
                        .required = true};
static const Field Y = {"y", FIELD_NUMBER, "From the top.", .required = true};
static const Field RADIUS = {"radius", FIELD_NUMBER, "How many pixels it may miss by.",
                             RANGE_LIMITED(0, LIMIT_PICK_RADIUS)};
static const Field SNAP = {"snap", FIELD_CHOICE,
                           "Move the hit to the nearest one that shows within the radius. With no "
                           "radius, to the nearest one of the shape that was hit.",
                           .choices = SNAP_NAMES, .automatic = true};
static const Field LEFT = {"x", FIELD_NUMBER,
                           "Its first column. What lies outside the view is cut off.",
                           .required = true};
static const Field TOP = {"y", FIELD_NUMBER, "Its first row.", .required = true};
static const Field WIDTH = {"width", FIELD_NUMBER, "In pixels.", RANGE_NOT_NEGATIVE,
                            .required = true};
static const Field HEIGHT = {"height", FIELD_NUMBER, "In pixels.", RANGE_NOT_NEGATIVE,
                             .required = true};
static const Field THROUGH = {"through", FIELD_BOOLEAN,
                              "Also list what is hidden behind the rest."};

typedef struct {
    Call *call;
    Look look;
    Pick pick;
    Region region;
} Question;

static void question_free(void *data) {
    g_autofree Question *question = data;
    look_clear(&question->look);
}

static Question *question_new(Call *call, Error *error) {
    OpenView *open = call_need_view(call, error);
    Look look;
    if (!open || !call_look_at(call, open->document, error) ||
        !view_look(open->view, (uint64_t)call_get(call, SEEN.name)->number, &look, error)) {
        return NULL;
    }
    call_put_rev(call, open->document);
    return g_memdup2(&(Question){call, look}, sizeof(Question));
}

static void answer_pick(void *data, GString *result) {
    Question *question = data;
    const Look *look = &question->look;
    int64_t start = g_get_monotonic_time();
    Hit hit;
    bool found = query_pick(look->snapshot, &look->shot.camera, &question->pick, &hit);
    write_hit(result, "hit", look->top, found ? &hit : NULL);
    json_put_number(result, "pick_ms", (double)(g_get_monotonic_time() - start) / 1000);
}

static bool check_inside(const Field *param, double at, int side, Error *error) {
    return (at >= -0.5 && at < side) ||
           fail_field(error, param->name, "%s is %g, outside the view's 0 to %d", param->name, at,
                      side - 1);
}

static bool pick(Call *call, Error *error) {
    Question *question = question_new(call, error);
    if (!question) {
        return false;
    }
    const Camera *camera = &question->look.shot.camera;
    Pick *asked = &question->pick;
    *asked = (Pick){call_get(call, X.name)->number, call_get(call, Y.name)->number,
                    call_get(call, RADIUS.name)->number,
                    call_has(call, SNAP.name) ? SNAP_VERTEX + call_get(call, SNAP.name)->choice
                                              : SNAP_NONE};
    if (!check_inside(&X, asked->x, camera->width, error) ||
        !check_inside(&Y, asked->y, camera->height, error)) {
        question_free(question);
        return false;
    }
    call_finish_on(call, LANE_QUERY, answer_pick, question_free, question);
    return true;
}

const Method METHOD_PICK = {
    .name = "view.pick",
    .doc = "What lies under a pixel, in the scene as it is now.",
    .role = ROLE_VIEWER,
    .params = FIELD_TABLE(&PARAM_VIEW, &X, &Y, &SEEN, &RADIUS, &SNAP),
    .result = "Picked",
    .run = pick,
    .needs_connection = true,
};

static void answer_through(void *data, GString *result) {
    Question *question = data;
    const Look *look = &question->look;
    Identities found = question->region.width > 0 && question->region.height > 0
                           ? query_region(look->snapshot, &look->shot.camera, question->region)
                           : (Identities){0};
    write_identities(result, "paths", look->top, &found);
    list_free(&found);
}

static bool answer_drawn(void *data, const Drawing *drawing, Error *error G_GNUC_UNUSED) {
    const Question *question = data;
    unpack_ids(&drawing->data[LAYER_ID], drawing->identities, NULL, NULL);
    write_identities(question->call->result, "paths", question->look.top, drawing->identities);
    return true;
}

static void on_drawn(void *data, const PictureResult *result) {
    Question *question = data;
    call_finish(question->call, result->ok ? NULL : &result->error);
    question_free(question);
}

static void cut_span(double start, double size, int side, int *first, int *count) {
    *first = (int)floor(CLAMP(start, 0, side));
    *count = size > 0 ? (int)ceil(CLAMP(start + size, 0, side)) - *first : 0;
}

static bool pick_rect(Call *call, Error *error) {
    Question *question = question_new(call, error);
    if (!question) {
        return false;
    }
    const Camera *camera = &question->look.shot.camera;
    Region *region = &question->region;
    cut_span(call_get(call, LEFT.name)->number, call_get(call, WIDTH.name)->number, camera->width,
             &region->x, &region->width);
    cut_span(call_get(call, TOP.name)->number, call_get(call, HEIGHT.name)->number, camera->height,
             &region->y, &region->height);
    if (call_get(call, THROUGH.name)->boolean || region->width == 0 || region->height == 0) {
        call_finish_on(call, LANE_QUERY, answer_through, question_free, question);
        return true;
    }
    // Drawing settles what shows far sooner than a ray for each pixel would.
    PictureRequest request = {
        question->look.snapshot, *camera,        {1, {*region}},         .layers = WITH_ID,
        .pickable_only = true,   .urgent = true, .encode = answer_drawn, .done = on_drawn,
        .data = question};
    // One at a time for each connection, since it is drawn at once, among the moving frames.
    call_defer(call, true);
    call->picture = picture_start(call->server->pipeline, &request);
    return true;
}

const Method METHOD_PICK_RECT = {
    .name = "view.pick_rect",
    .doc = "The pickable instances that show in some pixel of a rectangle.",
    .role = ROLE_VIEWER,
    .params = FIELD_TABLE(&PARAM_VIEW, &LEFT, &TOP, &WIDTH, &HEIGHT, &THROUGH, &SEEN),
    .result = "PickedPaths",
    .run = pick_rect,
    .needs_connection = true,
};
