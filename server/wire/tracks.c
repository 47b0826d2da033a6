// An animation's tracks.
#include "scene/tracks.h"

#include "base/json_writer.h"
#include "scene/splice.h"
#include "wire/read.h"
#include "wire/write.h"

static const Field NODE = {"node", FIELD_NODE, "The node to act on.", .required = true};
static const Field NAME = {"field", FIELD_JSON, "The field to act on.", .schema = "FieldName",
                           .required = true};
static const Field TIMES = {"times", FIELD_POINTS, "Of the keys, in seconds: rising, from 0 on.",
                            .size = 1, .required = true};
static const Field VALUES = {
    "values", FIELD_JSON,
    "One for each time, written as the field is. Values that are made of numbers may also be one "
    "slice of an asset.",
    .schema = "KeyValues", .required = true};
static const Field INTERPOLATION = {
    "interpolation", FIELD_CHOICE,
    "By default linear for numbers, vectors, colours and rotations. Other fields can only step.",
    CHOICES("step", "linear", "cubic"), .automatic = true};
static const Field TANGENTS[] = {
    {"in_tangents", FIELD_POINTS,
     "For cubic: each key's slope on arriving, for each second, in one flat list. By default the "
     "slope between its neighbours.",
     .size = 1},
    {"out_tangents", FIELD_POINTS, "The same on leaving. Give both or neither.", .size = 1},
};

const FieldTable TRACK_KEYS =
    FIELD_TABLE(&NODE, &NAME, &TIMES, &VALUES, &INTERPOLATION, &TANGENTS[0], &TANGENTS[1]);

static bool check_times(const Array *times, Error *error) {
    for (size_t key = 0; key < array_count(times); key++) {
        double time = array_at(times, key);
        if (!(time <= LIMIT_MAGNITUDE && (key > 0 ? time > array_at(times, key - 1) : time >= 0))) {
            return fail(error, ERROR_INVALID, "times must rise from 0, but entry %zu is %g", key,
                        time);
        }
    }
    return array_count(times) > 0 || fail(error, ERROR_INVALID, "times must not be empty");
}

static bool check_tangents(const Track *track, Error *error) {
    for (int side = 0; side < 2; side++) {
        for (size_t i = 0; i < array_count(track->tangents[side]); i++) {
            if (!(fabs(array_at(track->tangents[side], i)) <= LIMIT_MAGNITUDE)) {
                return fail(error, ERROR_INVALID,
                            "%s must be numbers within %g of zero, but entry %zu is not",
                            TANGENTS[side].name, LIMIT_MAGNITUDE, i);
            }
        }
    }
    return true;
}

static bool check_kind(const Track *track, const Members *keys, const Field *field, Error *error) {
    if (field->fixed || field_can_be_spliced(field)) {
        return fail(error, ERROR_INVALID, "%s cannot be animated", field->name);
    }
    if (!field_is_smooth(field) && members_has(keys, INTERPOLATION.name) &&
        track->interpolation != INTERPOLATE_STEP) {
        return fail(error, ERROR_INVALID, "%s has nothing between two values, so it can only step",
                    field->name);
    }
    return true;
}

static bool check_widths(const Track *track, const Reading *reading, Error *error) {
    size_t size = value_width(reading->field, reading->values.items);
    size_t keys_count = reading->values.count;
    LIST_EACH (value, &reading->values) {
        if (value_width(reading->field, value) != size) {
            return fail(error, ERROR_INVALID, "value %td has %zu numbers, but the first has %zu",
                        value - reading->values.items, value_width(reading->field, value), size);
        }
    }
    for (int side = 0; side < 2 && (track->tangents[0] || track->tangents[1]); side++) {
        if (track->interpolation != INTERPOLATE_CUBIC ||
            array_count(track->tangents[side]) != size * keys_count) {
            return fail(
                error, ERROR_INVALID,
                "tangents are for cubic, and in_tangents and out_tangents need %zu numbers each",
                size * keys_count);
        }
    }
    return true;
}

static bool read_values(const WireSource *source, JsonText list, size_t count, Reading *reading,
                        Error *error) {
    if (!json_is_array(list)) {
        return wire_refuse(&VALUES, "a list", list, error);
    }
    for (JsonCursor entry = json_cursor(list); json_next(&entry);) {
        Value value;
        if (!wire_read_value(source, reading->field, entry.value, &value, error)) {
            error_prefix(error, "value %zu", reading->values.count);
            return false;
        }
        list_push(&reading->values, value);
    }
    return reading->values.count == count ||
           fail(error, ERROR_INVALID, "there are %zu times but %zu values", count,
                reading->values.count);
}

static bool unpack_value(const Array *packed, size_t key, size_t width, Reading *reading,
                         Error *error) {
    const Field *field = reading->field;
    list_push(&reading->values, value_new_smooth(field, width));
    double *numbers = value_numbers(field, list_last(&reading->values)), length = 0;
    for (size_t i = 0; i < width; i++) {
        numbers[i] = array_at(packed, key * width + i);
        length += numbers[i] * numbers[i];
        if (!number_fits(numbers[i], value_range(field), field->kind == FIELD_INTEGER)) {
            return fail(error, ERROR_INVALID, "value %zu has %g, which %s cannot take", key,
                        numbers[i], field->name);
        }
    }
    return field->kind != FIELD_ROTATION || isnormal(length) ||
           fail(error, ERROR_INVALID, "value %zu is all zeros, which is no rotation", key);
}

// A few bytes of JSON can name any number of keys, so the message's size does not bound these.
static bool make_room(const WireSource *source, Track *track, const Field *field, Error *error) {
    enum { BYTES_A_LIST = 80 };
    size_t keys = array_count(track->times), bytes = keys * sizeof(Value);
    if (field->kind == FIELD_NUMBERS) {
        bytes += keys * BYTES_A_LIST + array_count(track->packed) * sizeof(double);
    }
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(source->lock);
    if (!resources_have_room(source->resources, bytes, error)) {
        return false;
    }
    track_charge(track, bytes);
    return true;
}

static bool unpack_values(const WireSource *source, Track *track, Reading *reading, Error *error) {
    const Field *field = reading->field;
    size_t keys = array_count(track->times), count = array_count(track->packed);
    if (!field_is_smooth(field)) {
        return fail(error, ERROR_INVALID, "values of %s must be a list", field->name);
    }
    size_t width = field->kind == FIELD_NUMBERS ? MAX(count / MAX(keys, 1), 1)
                                                : value_width(field, &field->initial);
    if (count != keys * width) {
        return fail(error, ERROR_INVALID, "values has %zu numbers, but %zu times need %zu", count,
                    keys, keys * width);
    }
    if (!make_room(source, track, field, error)) {
        return false;
    }
    list_reserve(&reading->values, keys);
    for (size_t key = 0; key < keys; key++) {
        if (!unpack_value(track->packed, key, width, reading, error)) {
            return false;
        }
    }
    return true;
}

GPtrArray *wire_fields_named(JsonText name, Error *error) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(GPtrArray) fields = g_ptr_array_new();
    for (size_t number = 0; number < NODE_TYPE_COUNT; number++) {
        const Field *rows[MOST_FIELDS];
        FieldTable table = node_type_table(NODE_TYPES[number], rows);
        LIST_EACH (row, &table) {
            if (*row) {
                g_ptr_array_add(names, (void *)(*row)->name);
            }
            if (*row && json_string_is(name, (*row)->name) &&
                !g_ptr_array_find(fields, *row, NULL)) {
                g_ptr_array_add(fields, (void *)*row);
            }
        }
    }
    if (fields->len > 0) {
        return g_steal_pointer(&fields);
    }
    g_ptr_array_add(names, NULL);
    wire_refuse_unknown("field", name, (const char *const *)names->pdata, error);
    return NULL;
}

static bool add_readings(const WireSource *source, const Members *keys, Track *track,
                         Error *error) {
    g_autoptr(GPtrArray) fields = wire_fields_named(members_get(keys, NAME.name)->json, error);
    if (!fields) {
        return false;
    }
    static const Field PACKED = {"values", FIELD_POINTS, .size = 1};
    JsonText values = members_get(keys, VALUES.name)->json;
    if (json_is_object(values) &&
        !(track->packed = wire_read_array(source, &PACKED, values, error))) {
        return false;
    }
    // Last first, so that an error is that of the first type with such a field.
    for (guint i = fields->len; i-- > 0;) {
        Reading reading = {fields->pdata[i]};
        if (check_kind(track, keys, reading.field, error) &&
            (track->packed
                 ? unpack_values(source, track, &reading, error)
                 : read_values(source, values, array_count(track->times), &reading, error)) &&
            check_widths(track, &reading, error)) {
            list_push(&track->readings, reading);
            track->interpolation =
                field_is_smooth(reading.field) ? track->interpolation : INTERPOLATE_STEP;
        } else {
            reading_clear(&reading);
            // Going on would leave a track that acts on some types and not on others.
            if (error->kind == ERROR_LIMIT && track->packed) {
                return false;
            }
        }
    }
    return track->readings.count > 0;
}

static bool add_track(const WireSource *source, JsonText text, Tracks *tracks, Error *error) {
    g_auto(Members) keys = {0};
    if (!json_is_object(text)) {
        return wire_refuse(&(Field){"it"}, "an object", text, error);
    }
    if (!wire_read_members(source, TRACK_KEYS, "key", text, &keys, error)) {
        return false;
    }
    bool chosen = members_has(&keys, INTERPOLATION.name);
    list_push(&tracks->all,
              (Track){.node = g_ref_string_acquire(members_get(&keys, NODE.name)->text),
                      .times = resource_retain(members_get(&keys, TIMES.name)->array),
                      .interpolation = chosen ? members_get(&keys, INTERPOLATION.name)->choice
                                              : INTERPOLATE_LINEAR,
                      .tangents = {resource_retain(members_get(&keys, TANGENTS[0].name)->array),
                                   resource_retain(members_get(&keys, TANGENTS[1].name)->array)}});
    Track *track = list_last(&tracks->all);
    if (!check_times(track->times, error) || !check_tangents(track, error) ||
        !add_readings(source, &keys, track, error)) {
        return false;
    }
    tracks->duration =
        greater(tracks->duration, array_at(track->times, array_count(track->times) - 1));
    return true;
}

Tracks *wire_read_tracks(const WireSource *source, const Field *field, JsonText text,
                         Error *error) {
    if (!json_is_array(text)) {
        wire_refuse(field, "a list of {\"node\", \"field\", \"times\", \"values\"}", text, error);
        return NULL;
    }
    Tracks *tracks = tracks_new();
    size_t index = 0;
    for (JsonCursor entry = json_cursor(text); json_next(&entry); index++) {
        if (!add_track(source, entry.value, tracks, error)) {
            error_prefix(error, "%s, entry %zu", field->name, index);
            tracks_release(tracks);
            return NULL;
        }
    }
    return tracks;
}

static void write_track(GString *out, const Track *track) {
    const Reading *reading = track->readings.items;
    json_open_object(out, NULL);
    json_put_string(out, NODE.name, track->node);
    json_put_string(out, NAME.name, reading->field->name);
    wire_write_array(out, TIMES.name, track->times);
    if (track->packed) {
        wire_write_array(out, VALUES.name, track->packed);
    } else {
        json_open_array(out, VALUES.name);
        LIST_EACH (value, &reading->values) {
            wire_write_value(out, NULL, reading->field, value);
        }
        json_close_array(out);
    }
    json_put_string(out, INTERPOLATION.name, INTERPOLATION.choices[track->interpolation]);
    for (int side = 0; side < 2 && track->tangents[side]; side++) {
        wire_write_array(out, TANGENTS[side].name, track->tangents[side]);
    }
    json_close_object(out);
}

void wire_write_tracks(GString *out, const char *key, const Tracks *tracks) {
    json_open_array(out, key);
    LIST_EACH (track, &tracks->all) {
        write_track(out, track);
    }
    json_close_array(out);
}
