#include "rpc/clip.h"

#include "image/color.h"

const Field PARAM_CLIP = {"clip", FIELD_JSON,
                          "Section planes. What lies on the kept side of them all is shown.",
                          .schema = "SectionPlanes", .nullable = true};

static const Field PLANE = {"plane", FIELD_JSON, .required = true};
static const Field CAP = {"cap", FIELD_JSON};
static const FieldTable KEYS = FIELD_TABLE(&PLANE, &CAP);

static bool read_equation(JsonText text, HalfSpace *kept, Error *error) {
    double numbers[4];
    if (!wire_read_numbers(&PLANE, "four numbers [a, b, c, d]", text, 4, numbers, error)) {
        return false;
    }
    double length = hypot(hypot(numbers[0], numbers[1]), numbers[2]);
    if (length == 0) {
        return fail(error, ERROR_INVALID, "the plane's a, b and c must not all be zero");
    }
    *kept = (HalfSpace){VEC3(numbers[0] / length, numbers[1] / length, numbers[2] / length),
                        numbers[3] / length};
    return fabs(kept->offset) <= LIMIT_MAGNITUDE ||
           fail(error, ERROR_INVALID, "the plane must pass within %g of the origin",
                LIMIT_MAGNITUDE);
}

static bool read_cap(JsonText text, SectionPlane *plane, Error *error) {
    static const Field SWITCH = {"cap", FIELD_BOOLEAN}, COLOR = {"cap", FIELD_COLOR};
    Value value = {.boolean = true};
    if (!text.start || wire_read_value(NULL, &SWITCH, text, &value, &(Error){0})) {
        plane->capped = value.boolean;
        return true;
    }
    value = (Value){0};
    if (!wire_read_value(NULL, &COLOR, text, &value, error)) {
        return wire_refuse(
            &CAP, "true, false, or a colour such as \"red\", \"#f80\" or [1, 0.5, 0]", text, error);
    }
    plane->capped = plane->painted = true;
    for (int i = 0; i < 3; i++) {
        plane->color[i] = (float)color_to_linear(value.color.rgb[i]);
    }
    value_release(&COLOR, &value);
    return true;
}

static bool read_plane(JsonText text, SectionPlane *plane, Error *error) {
    if (!json_is_object(text)) {
        return wire_refuse(&(Field){"it"}, "{\"plane\": [a, b, c, d], \"cap\"?}", text, error);
    }
    g_auto(Members) keys = {0};
    return wire_read_members(NULL, KEYS, "key", text, &keys, error) &&
           read_equation(members_get(&keys, PLANE.name)->json, &plane->kept, error) &&
           read_cap(members_get(&keys, CAP.name)->json, plane, error);
}

static bool read_section(JsonText text, Section *section, Error *error) {
    if (!json_is_array(text)) {
        return !text.start ||
               wire_refuse(&(Field){"it"}, "a list of {\"plane\": [a, b, c, d]}", text, error);
    }
    for (JsonCursor entry = json_cursor(text); json_next(&entry); section->count++) {
        if (section->count == LIMIT_SECTION_PLANES) {
            return fail(error, ERROR_LIMIT, "there may be %d planes at most", LIMIT_SECTION_PLANES);
        }
        if (!read_plane(entry.value, &section->planes[section->count], error)) {
            error_prefix(error, "entry %zu", section->count);
            return false;
        }
    }
    return true;
}

bool clip_read(const Call *call, ViewSettings *settings, Error *error) {
    if (!call_names(call, PARAM_CLIP.name)) {
        return true;
    }
    Section section = {0};
    if (!read_section(call_get(call, PARAM_CLIP.name)->json, &section, error)) {
        error_prefix(error, "%s", PARAM_CLIP.name);
        error_set_field(error, PARAM_CLIP.name);
        return false;
    }
    clip_set(&settings->clip, &section, call->server->resources);
    return true;
}
