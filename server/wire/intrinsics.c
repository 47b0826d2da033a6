// A camera's calibration: {fx, fy, cx, cy}, and perhaps the size of picture that those are for.
#include "base/json_writer.h"
#include "wire/read.h"
#include "wire/write.h"

#define RANGE_FOCAL .range = {1.0 / LIMIT_FOCAL_PIXELS, LIMIT_FOCAL_PIXELS}
#define RANGE_OFFSET .range = {-LIMIT_OFFSET_PIXELS, LIMIT_OFFSET_PIXELS}
#define RANGE_SIDE .range = {1, LIMIT_OFFSET_PIXELS}

static const Field FX = {"fx", FIELD_NUMBER, "The focal length, in widths of a pixel.", RANGE_FOCAL,
                         .required = true};
static const Field FY = {"fy", FIELD_NUMBER, "The focal length, in heights of a pixel.",
                         RANGE_FOCAL, .required = true};
static const Field CX = {"cx", FIELD_NUMBER,
                         "The principal point, in pixels right of the first column's centre.",
                         RANGE_OFFSET, .required = true};
static const Field CY = {"cy", FIELD_NUMBER,
                         "The principal point, in pixels below the top row's centre.", RANGE_OFFSET,
                         .required = true};
static const Field WIDTH = {"width", FIELD_INTEGER,
                            "Of the picture that the numbers are for. By default, the view's.",
                            RANGE_SIDE, .automatic = true};
static const Field HEIGHT = {"height", FIELD_INTEGER,
                             "With width. The numbers are scaled to a view's own height.",
                             RANGE_SIDE, .automatic = true};

const FieldTable INTRINSICS_KEYS = FIELD_TABLE(&FX, &FY, &CX, &CY, &WIDTH, &HEIGHT);

static bool read_keys(JsonText text, Intrinsics *intrinsics, Error *error) {
    g_auto(Members) keys = {0};
    if (!wire_read_members(NULL, INTRINSICS_KEYS, "key", text, &keys, error)) {
        return false;
    }
    *intrinsics = (Intrinsics){
        members_get(&keys, FX.name)->number,    members_get(&keys, FY.name)->number,
        members_get(&keys, CX.name)->number,    members_get(&keys, CY.name)->number,
        members_get(&keys, WIDTH.name)->number, members_get(&keys, HEIGHT.name)->number};
    return members_has(&keys, WIDTH.name) == members_has(&keys, HEIGHT.name) ||
           fail(error, ERROR_INVALID, "give both width and height, or neither");
}

Intrinsics *wire_read_intrinsics(const Field *field, JsonText text, Error *error) {
    if (!json_is_object(text)) {
        wire_refuse(field, "{\"fx\", \"fy\", \"cx\", \"cy\"}", text, error);
        return NULL;
    }
    Intrinsics intrinsics;
    if (!read_keys(text, &intrinsics, error)) {
        error_prefix(error, "%s", field->name);
        return NULL;
    }
    return g_rc_box_dup(sizeof intrinsics, &intrinsics);
}

void wire_write_intrinsics(GString *out, const char *key, const Intrinsics *intrinsics) {
    json_open_object(out, key);
    json_put_number(out, FX.name, intrinsics->fx);
    json_put_number(out, FY.name, intrinsics->fy);
    json_put_number(out, CX.name, intrinsics->cx);
    json_put_number(out, CY.name, intrinsics->cy);
    if (intrinsics->height > 0) {
        json_put_number(out, WIDTH.name, intrinsics->width);
        json_put_number(out, HEIGHT.name, intrinsics->height);
    }
    json_close_object(out);
}
