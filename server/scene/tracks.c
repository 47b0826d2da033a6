#include "scene/tracks.h"

enum { ARRIVING, LEAVING };

Tracks *tracks_new(void) {
    return g_atomic_rc_box_new0(Tracks);
}

void reading_clear(Reading *reading) {
    LIST_EACH (value, &reading->values) {
        value_release(reading->field, value);
    }
    list_free(&reading->values);
}

static void clear_tracks(void *self) {
    Tracks *tracks = self;
    LIST_EACH (track, &tracks->all) {
        g_clear_pointer(&track->node, g_ref_string_release);
        LIST_EACH (reading, &track->readings) {
            reading_clear(reading);
        }
        list_free(&track->readings);
        resource_release(track->times);
        if (track->packed) {
            resources_account(track->packed->resource.owner, -(int64_t)track->unpacked_bytes);
        }
        resource_release(track->packed);
        resource_release(track->tangents[ARRIVING]);
        resource_release(track->tangents[LEAVING]);
    }
    list_free(&tracks->all);
}

void tracks_release(Tracks *tracks) {
    g_atomic_rc_box_release_full(tracks, clear_tracks);
}

void track_charge(Track *track, size_t bytes) {
    if (track->packed) {
        track->unpacked_bytes += bytes;
        resources_account(track->packed->resource.owner, (int64_t)bytes);
    }
}

void tracks_add_copy(Tracks *tracks, const Track *track, char *node) {
    Track copy = {
        .node = g_ref_string_acquire(node),
        .times = resource_retain(track->times),
        .packed = resource_retain(track->packed),
        .interpolation = track->interpolation,
        .tangents = {resource_retain(track->tangents[ARRIVING]),
                     resource_retain(track->tangents[LEAVING])},
    };
    LIST_EACH (reading, &track->readings) {
        list_push(&copy.readings, (Reading){reading->field});
        LIST_EACH (value, &reading->values) {
            value_retain(reading->field, value);
            list_push(&list_last(&copy.readings)->values, *value);
        }
    }
    track_charge(&copy, track->unpacked_bytes);
    list_push(&tracks->all, copy);
}

size_t value_width(const Field *field, const Value *value) {
    switch (field->kind) {
    case FIELD_NUMBERS:
        return value->list->len;
    case FIELD_INTEGER:
    case FIELD_NUMBER:
        return 1;
    case FIELD_VECTOR:
        return (size_t)field->size;
    case FIELD_COLOR:
    case FIELD_SCALE:
        return 3;
    case FIELD_ROTATION:
        return 4;
    default:
        return 0;
    }
}

bool field_is_smooth(const Field *field) {
    return field->kind == FIELD_NUMBERS || value_width(field, &field->initial) > 0;
}

double *value_numbers(const Field *field, Value *value) {
    return field->kind == FIELD_NUMBERS ? (double *)value->list->data : value->numbers;
}

Value value_new_smooth(const Field *field, size_t width) {
    Value value = {0};
    if (field->kind == FIELD_NUMBERS) {
        value.list = number_list_new(width);
    }
    return value;
}

Range value_range(const Field *field) {
    return field->kind == FIELD_COLOR ? (Range){0, 1} : field_range(field);
}

// The last key at or before the time, else the first.
static size_t key_before(const Array *times, double time) {
    size_t low = 0, high = array_count(times);
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(array_at(times, middle) <= time ? &low : &high) = middle;
    }
    return low;
}

static double dot4(const double *a, const double *b) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3];
}

// A key's numbers, each to be multiplied by `factor`.
typedef struct {
    const double *numbers;
    double factor;
} Key;

static double key_number(Key key, size_t index) {
    return key.numbers[index] * key.factor;
}

// A rotation gets unit length, and the sign that is nearer to `near`, if any.
static Key key_at(const Reading *reading, size_t index, const Key *near) {
    Key key = {value_numbers(reading->field, &reading->values.items[index]), 1};
    if (reading->field->kind == FIELD_ROTATION) {
        bool opposite = near && dot4(key.numbers, near->numbers) * near->factor < 0;
        key.factor = (opposite ? -1 : 1) / sqrt(dot4(key.numbers, key.numbers));
    }
    return key;
}

// A moment between a key and the next, and the value that is being worked out for it.
typedef struct {
    const Track *track;
    const Reading *reading;
    size_t key;
    double share;
    size_t width;
    double *numbers;
} Between;

static void fill_linearly(const Between *at) {
    Key from = key_at(at->reading, at->key, NULL), to = key_at(at->reading, at->key + 1, &from);
    double weights[] = {1 - at->share, at->share};
    double angle = at->reading->field->kind == FIELD_ROTATION
                       ? acos(lesser(1, dot4(from.numbers, to.numbers) * from.factor * to.factor))
                       : 0;
    for (int i = 0; i < 2 && angle > 1e-6; i++) {
        weights[i] = sin(weights[i] * angle) / sin(angle);
    }
    for (size_t i = 0; i < at->width; i++) {
        at->numbers[i] = weights[0] * key_number(from, i) + weights[1] * key_number(to, i);
    }
}

// Adds `amount` times the slope, for each second, at which the curve leaves the earlier key or
// arrives at the later. Without tangents it is that between the neighbours, as Catmull and Rom's.
static void add_slope(const Between *at, int side, const Key *own, double amount) {
    const Array *times = at->track->times, *tangents = at->track->tangents[side];
    size_t key = at->key + (side == ARRIVING);
    size_t before = key > 0 ? key - 1 : key, after = MIN(key + 1, array_count(times) - 1);
    Key from = key_at(at->reading, before, own), to = key_at(at->reading, after, own);
    double span = array_at(times, after) - array_at(times, before);
    for (size_t i = 0; i < at->width; i++) {
        at->numbers[i] += amount * (tangents ? array_at(tangents, key * at->width + i)
                                             : (key_number(to, i) - key_number(from, i)) / span);
    }
}

CurveKey track_key(const Track *track, const Reading *reading, size_t key, const Value *previous) {
    bool follows = previous && !track->tangents[ARRIVING];
    Key own = key_at(reading, key, follows ? &(Key){previous->numbers, 1} : NULL);
    size_t width = value_width(reading->field, &reading->values.items[key]);
    CurveKey curve = {0};
    for (size_t i = 0; i < width; i++) {
        curve.value.numbers[i] = key_number(own, i);
    }
    if (key > 0) {
        add_slope(&(Between){track, reading, key - 1, 1, width, curve.arriving.numbers}, ARRIVING,
                  &own, 1);
    }
    if (key + 1 < reading->values.count) {
        add_slope(&(Between){track, reading, key, 0, width, curve.leaving.numbers}, LEAVING, &own,
                  1);
    }
    return curve;
}

// Hermite's curve, as in glTF. Given tangents go with the keys' signs as they were written.
static void fill_smoothly(const Between *at) {
    const Track *track = at->track;
    double span = array_at(track->times, at->key + 1) - array_at(track->times, at->key);
    Key from = key_at(at->reading, at->key, NULL);
    Key to = key_at(at->reading, at->key + 1, track->tangents[ARRIVING] ? NULL : &from);
    double t = at->share, rise = t * t * (3 - 2 * t), bend = span * t * (1 - t);
    for (size_t i = 0; i < at->width; i++) {
        at->numbers[i] = (1 - rise) * key_number(from, i) + rise * key_number(to, i);
    }
    add_slope(at, LEAVING, &from, bend * (1 - t));
    add_slope(at, ARRIVING, &to, -bend * t);
}

// A curve may overshoot what the field allows. False if no value is near.
static bool bring_into_range(const Between *at) {
    const Field *field = at->reading->field;
    Range range = value_range(field);
    for (double *number = at->numbers; number < at->numbers + at->width; number++) {
        *number = lesser(range.max, greater(range.min, *number));
        *number = field->kind == FIELD_INTEGER ? round(*number) : *number;
        if ((range.above_min && *number == range.min) ||
            (range.below_max && *number == range.max)) {
            return false;
        }
    }
    return field->kind != FIELD_ROTATION || isnormal(dot4(at->numbers, at->numbers));
}

Value track_value(const Track *track, const Reading *reading, double time) {
    const Field *field = reading->field;
    size_t key = key_before(track->times, time);
    const Value *earlier = &reading->values.items[key];
    size_t width = value_width(field, earlier);
    double start = array_at(track->times, key);
    if (track->interpolation != INTERPOLATE_STEP && width > 0 && time > start &&
        key + 1 < reading->values.count) {
        Value value = value_new_smooth(field, width);
        double share = (time - start) / (array_at(track->times, key + 1) - start);
        Between at = {track, reading, key, share, width, value_numbers(field, &value)};
        (track->interpolation == INTERPOLATE_LINEAR ? fill_linearly : fill_smoothly)(&at);
        if (bring_into_range(&at)) {
            return value;
        }
        value_release(field, &value);
    }
    value_retain(field, earlier);
    return *earlier;
}
