#include "scene/nodes/animation.h"

#include "scene/animation.h"
#include "scene/warnings.h"

static const Field FIELDS[] = {
    {"tracks", FIELD_TRACKS, "Keyframes on the fields of other nodes.", .fixed = true},
    {"playing", FIELD_BOOLEAN,
     "Whether its time runs. False holds it where it is; true after its end starts it again.",
     .fixed = true},
    {"loop", FIELD_BOOLEAN, "Whether it starts again after its last key.", .fixed = true},
    {"speed", FIELD_NUMBER, "Seconds of its time in one of the clock's. Below 0 it runs backwards.",
     .range = {-1e6, 1e6}, .initial.number = 1, .fixed = true},
    {"time", FIELD_NUMBER,
     "Where it stands, or stood when it started. The server fills it in when it is paused.",
     RANGE_NOT_NEGATIVE, .fixed = true},
    {"started", FIELD_NUMBER, "When it stood at time, in Unix seconds. The server fills it in.",
     .automatic = true, .fixed = true},
    {"clip", FIELD_BOOLEAN,
     "True makes it one of several to choose from, such as a walk and a run. It does nothing until "
     "it plays or has a time, and gives way to a clip that is chosen later.",
     .fixed = true},
};

double animation_duration(const FieldSet *fields) {
    const Tracks *tracks = field_value(fields, ANIMATION_TRACKS)->tracks;
    return tracks ? tracks->duration : 0;
}

static double speed_of(const FieldSet *fields) {
    return field_value(fields, ANIMATION_SPEED)->number;
}

static bool is_playing(const FieldSet *fields) {
    return fields && field_value(fields, ANIMATION_PLAYING)->boolean;
}

static bool loops(const FieldSet *fields) {
    return field_value(fields, ANIMATION_LOOP)->boolean;
}

static double within_keys(const FieldSet *fields, double time) {
    double duration = animation_duration(fields);
    // The end itself is no new round, so that it can be looked at.
    if (loops(fields) && duration > 0 && time != duration) {
        time -= floor(time / duration) * duration;
    }
    return lesser(duration, greater(0, time));
}

double animation_time_at(const FieldSet *fields, double clock) {
    double elapsed =
        is_playing(fields) ? clock - field_value(fields, ANIMATION_STARTED)->number : 0;
    return within_keys(fields, field_value(fields, ANIMATION_TIME)->number +
                                   speed_of(fields) * greater(0, elapsed));
}

static double beginning_of(const FieldSet *fields) {
    return speed_of(fields) < 0 ? animation_duration(fields) : 0;
}

double animation_time_after(const FieldSet *fields, double seconds) {
    return within_keys(fields, beginning_of(fields) + speed_of(fields) * seconds);
}

static bool has_ended(const FieldSet *fields, double time) {
    return !loops(fields) &&
           (speed_of(fields) < 0 ? time <= 0 : time >= animation_duration(fields));
}

bool animation_is_moving(const FieldSet *fields, double clock) {
    return is_playing(fields) && speed_of(fields) != 0 && animation_duration(fields) > 0 &&
           !has_ended(fields, animation_time_at(fields, clock));
}

ClipState animation_clip_state(const FieldSet *fields) {
    return is_playing(fields)                     ? CLIP_PLAYING
           : field_is_set(fields, ANIMATION_TIME) ? CLIP_HELD
                                                  : CLIP_IDLE;
}

// It goes on from where it is, whatever changes.
static FieldSet *stamp(const FieldSet *before, const FieldSet *after, FieldMask named,
                       double clock) {
    // An op that has its own stamp is a replay. But what plays cannot be left without one.
    bool has_own = named & FIELD_BIT(ANIMATION_STARTED) &&
                   (field_is_set(after, ANIMATION_STARTED) || !is_playing(after));
    bool chosen =
        field_value(after, ANIMATION_CLIP)->boolean && animation_clip_state(after) == CLIP_HELD;
    if (!(named & OWN_FIELDS) || has_own || !(is_playing(before) || is_playing(after) || chosen)) {
        return NULL;
    }
    double stored = field_value(after, ANIMATION_TIME)->number, time = stored;
    if (!(named & FIELD_BIT(ANIMATION_TIME))) {
        time = is_playing(before) ? animation_time_at(before, clock) : stored;
        bool restarts =
            named & FIELD_BIT(ANIMATION_PLAYING) && is_playing(after) && has_ended(after, time);
        time = restarts ? beginning_of(after) : time;
    }
    Value values[ANIMATION_STARTED + 1] = {
        [ANIMATION_TIME].number = time, [ANIMATION_STARTED].number = clock};
    FieldMask mask =
        FIELD_BIT(ANIMATION_STARTED) | (time != stored ? FIELD_BIT(ANIMATION_TIME) : 0);
    return field_set_new(after->type, mask, values);
}

static void warn(const Scene *scene, const Node *node, GPtrArray *warnings) {
    const Tracks *tracks = node_value(node, ANIMATION_TRACKS)->tracks;
    for (size_t i = 0; tracks && i < tracks->all.count; i++) {
        const Track *track = &tracks->all.items[i];
        const Node *target = scene_find(scene, track->node);
        size_t index = 0;
        if (!target || !track_reading_for(track, target, &index)) {
            g_autofree char *name = g_strdup_printf("track %zu", i);
            g_autofree char *mismatch = g_strdup_printf("has no field %s that takes such values",
                                                        track->readings.items[0].field->name);
            warn_unset(warnings, name, track->node, target ? mismatch : "does not exist");
        }
    }
}

const NodeType TYPE_ANIMATION = {
    .name = "animation",
    .doc = "Moves other nodes' fields on the server's clock, so that all views agree, while a "
           "visible path leads to it. Playing makes no revisions.",
    .no_appearance = true,
    .fields = SPAN(FIELDS),
    .stamp = stamp,
    .warn = warn,
};
