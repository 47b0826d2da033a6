// A session's views, and the frames that they send.
#include <inttypes.h>
#include <string.h>

#include "base/log.h"
#include "rpc/follow.h"
#include "rpc/reach.h"
#include "rpc/settings.h"
#include "rpc/tally.h"

const Field PARAM_VIEW = {"view", FIELD_INTEGER, "What view.open returned.",
                          .range = {0, UINT32_MAX}, .required = true};
static const Field CODECS = {"codecs", FIELD_JSON,
                             "What the client decodes. By default jpeg; png is always allowed. "
                             "Naming it brings a whole frame.",
                             .schema = "Codecs", .nullable = true};
static const Field ADAPTIVE = {"adaptive", FIELD_BOOLEAN,
                               "Whether moving frames may have a lower resolution, when the link "
                               "or the drawing is slow.",
                               .initial.boolean = true};
static const Field TAG = {"tag", FIELD_JSON, "Comes back in the frames that include this update.",
                          .schema = "Tag", .nullable = true};
static const Field SHOWN = {"frame", FIELD_INTEGER, "The latest that is on screen.", RANGE_COUNT(0),
                            .required = true};

static const char *const CODEC_NAMES[CODEC_COUNT] = {
    [CODEC_JPEG] = "jpeg", [CODEC_PNG] = "png", [CODEC_H264] = "h264"};

void open_view_free(void *data) {
    OpenView *open = data;
    follow_end(open);
    document_unwatch(open->document, &open->watcher);
    view_free(open->view);
    g_free(open);
}

static void write_timing(GString *out, const Frame *frame) {
    const PictureCost *cost = &frame->cost;
    json_open_object(out, "timing");
    json_put_number(out, "views", (double)frame->views);
    json_put_number(out, "encodings", (double)frame->encodings);
    json_put_number(out, "cull_ms", cost->cull_ms);
    json_put_number(out, "draw_ms", cost->draw_ms);
    json_put_number(out, "encode_ms", cost->encode_ms);
    json_put_number(out, "items", (double)cost->items);
    json_put_number(out, "triangles", (double)cost->triangles);
    json_put_number(out, "points", (double)cost->points);
    json_put_number(out, "passes", (double)cost->passes);
    json_put_number(out, "slices", (double)cost->slices);
    json_put_number(out, "stall_ms", cost->stall_ms);
    json_put_number(out, "draw_calls", (double)cost->draw_calls);
    json_put_number(out, "uploaded_bytes", (double)cost->uploaded_bytes);
    json_close_object(out);
}

static void write_part(GString *out, const FramePart *part) {
    json_open_object(out, NULL);
    json_put_string(out, "codec", CODEC_NAMES[part->codec]);
    json_put_number(out, "x", part->region.x);
    json_put_number(out, "y", part->region.y);
    json_put_number(out, "width", part->region.width);
    json_put_number(out, "height", part->region.height);
    json_put_number(out, "offset", (double)part->offset);
    json_put_number(out, "size", (double)part->size);
    if (part->codec == CODEC_H264) {
        json_put_bool(out, "key", part->key);
    }
    json_close_object(out);
}

static void send_frame(void *owner, const Frame *frame) {
    OpenView *open = owner;
    GString *json = notification_begin("view.frame");
    json_put_number(json, "view", open->number);
    json_put_number(json, "frame", (double)frame->number);
    json_put_number(json, "rev", (double)frame->rev);
    const char *tag = frame->tag ? frame->tag : "null";
    json_put_text(json, "tag", (JsonText){tag, strlen(tag)});
    json_put_number(json, "width", frame->shot.camera.width);
    json_put_number(json, "height", frame->shot.camera.height);
    json_put_bool(json, "settled", frame->settled);
    json_open_array(json, "parts");
    for (size_t i = 0; i < frame->part_count; i++) {
        write_part(json, &frame->parts[i]);
    }
    json_close_array(json);
    settings_write_frame_shot(json, "camera", &frame->shot);
    write_timing(json, frame);
    tally_frame(open->session->server->tally, frame);
    notification_send(open->session, json, frame->attachment);
}

void open_view_end(OpenView *open, const char *reason) {
    GString *json = notification_begin("view.closed");
    json_put_number(json, "view", open->number);
    json_put_string(json, "reason", reason);
    notification_send(open->session, json, NULL);
    g_hash_table_remove(open->session->views, GUINT_TO_POINTER(open->number));
}

static void on_failed(void *open, const Error *error) {
    log_warning("closing a view: %s", error->message);
    open_view_end(open, error->message);
}

static bool check_showing(void *owner, Outcome **unsaved, Error *error) {
    const OpenView *open = owner;
    return reach_survey(open->session->server, open->document, open->session->grant, unsaved, NULL,
                        error);
}

static void on_deleted(void *open) {
    open_view_end(open, "deleted");
}

static bool read_tolerance(const Call *call, Tolerance *tolerance, Error *error) {
    if (call_names(call, ADAPTIVE.name)) {
        tolerance->adaptive = call_get(call, ADAPTIVE.name)->boolean;
    }
    if (!call_names(call, CODECS.name)) {
        return true;
    }
    JsonText list = call_get(call, CODECS.name)->json;
    *tolerance = (Tolerance){.jpeg = !list.start, .adaptive = tolerance->adaptive};
    if (!list.start) {
        return true;
    }
    bool known = json_is_array(list);
    for (JsonCursor codec = json_cursor(list); known && json_next(&codec);) {
        bool jpeg = json_string_is(codec.value, CODEC_NAMES[CODEC_JPEG]);
        bool h264 = json_string_is(codec.value, CODEC_NAMES[CODEC_H264]);
        tolerance->jpeg |= jpeg;
        tolerance->h264 |= h264;
        known = jpeg || h264 || json_string_is(codec.value, CODEC_NAMES[CODEC_PNG]);
    }
    return known ||
           call_refuse(call, CODECS.name, "a list of \"h264\", \"jpeg\" and \"png\"", error);
}

static bool read_settings(Call *call, const Document *document, ViewSettings *settings,
                          Error *error) {
    return settings_read(call, true, settings, error) &&
           read_tolerance(call, &settings->tolerance, error) &&
           follow_read(call, document, settings, error);
}

static void put_to_use(Call *call, OpenView *open) {
    follow_update(call, open);
    // The frames wait for the disk. The reply shows no revision, and must come before them.
    g_clear_pointer(&call->shown, outcome_release);
}

static bool open_view(Call *call, Error *error) {
    Session *session = call->session;
    Document *document = call->document;
    uint64_t most = call->server->options.limits->client_views;
    if (g_hash_table_size(session->views) >= most) {
        return fail(error, ERROR_LIMIT,
                    "a client may have %" PRIu64 " views (the limit client_views); close one",
                    most);
    }
    g_auto(ViewSettings) settings = settings_default(document);
    if (!read_settings(call, document, &settings, error)) {
        return false;
    }
    OpenView *open = g_new(OpenView, 1);
    ViewWiring wiring = {
        call->server->audience, &document->rev, check_showing, send_frame, on_failed, open};
    *open = (OpenView){++session->last_view,
                       session,
                       document,
                       view_new(&wiring, &settings),
                       {NULL, on_deleted, open}};
    document_watch(document, &open->watcher);
    g_hash_table_insert(session->views, GUINT_TO_POINTER(open->number), open);
    put_to_use(call, open);
    json_put_number(call->result, "view", open->number);
    return true;
}

const Method METHOD_OPEN_VIEW = {
    .name = "view.open",
    .doc = "Starts a stream of view.frame notifications.",
    .role = ROLE_VIEWER,
    .params = FIELD_TABLE(&PARAM_SCENE, SETTINGS_PARAMS, &CODECS, &ADAPTIVE, &PARAM_FOLLOW),
    .result = "OpenedView",
    .run = open_view,
    .needs_connection = true,
    .looks = true,
};

OpenView *call_need_view(const Call *call, Error *error) {
    guint number = (guint)call_get(call, PARAM_VIEW.name)->number;
    OpenView *open = g_hash_table_lookup(call->session->views, GUINT_TO_POINTER(number));
    if (!open) {
        error_set(error, ERROR_NOT_FOUND, "this connection has no view %u", number);
        error_set_field(error, PARAM_VIEW.name);
    }
    return open;
}

static bool update_view(Call *call, Error *error) {
    OpenView *open = call_need_view(call, error);
    if (!open || !call_look_at(call, open->document, error)) {
        return false;
    }
    JsonText tag = call_get(call, TAG.name)->json;
    if (tag.start &&
        (!(json_is_number(tag) || json_is_string(tag)) || tag.size > LIMIT_TAG_BYTES)) {
        return call_refuse(call, TAG.name, "a number or a short string", error);
    }
    g_auto(ViewSettings) settings = view_settings_copy(view_settings(open->view));
    if (!read_settings(call, open->document, &settings, error)) {
        return false;
    }
    view_update(open->view, &settings,
                members_has_null(&call->params, TAG.name) ? (JsonText){"null", 4} : tag);
    if (call_names(call, CODECS.name)) {
        view_restart(open->view);
    }
    put_to_use(call, open);
    return true;
}

const Method METHOD_UPDATE_VIEW = {
    .name = "view.update",
    .doc = "Changes the settings named; null restores a default. A frame follows.",
    .role = ROLE_VIEWER,
    .params = FIELD_TABLE(&PARAM_VIEW, SETTINGS_PARAMS, &CODECS, &ADAPTIVE, &PARAM_FOLLOW, &TAG),
    .result = "Nothing",
    .run = update_view,
    .needs_connection = true,
};

static bool acknowledge(Call *call, Error *error) {
    OpenView *open = call_need_view(call, error);
    return open &&
           view_acknowledge(open->view, (uint64_t)call_get(call, SHOWN.name)->number, error);
}

const Method METHOD_ACK = {
    .name = "view.ack",
    .doc = "Makes room for more frames. Send it as a notification; it covers earlier frames too.",
    .role = ROLE_VIEWER,
    .params = FIELD_TABLE(&PARAM_VIEW, &SHOWN),
    .result = "Nothing",
    .run = acknowledge,
    .needs_connection = true,
    .overtakes = true,
};

static bool close_view(Call *call, Error *error) {
    OpenView *open = call_need_view(call, error);
    return open && g_hash_table_remove(call->session->views, GUINT_TO_POINTER(open->number));
}

const Method METHOD_CLOSE_VIEW = {
    .name = "view.close",
    .doc = "Ends a view.",
    .role = ROLE_VIEWER,
    .params = FIELD_TABLE(&PARAM_VIEW),
    .result = "Nothing",
    .run = close_view,
    .needs_connection = true,
};
