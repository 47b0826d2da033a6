// Turns assimp's node animations into clips.

#include <string.h>

#include "base/json_writer.h"
#include "base/limits.h"
#include "formats/reader/assimp/conversion.h"
#include "formats/reader/text.h"

typedef enum { TRANSLATION, ROTATION, SCALE, PART_COUNT } PosePart;
static const char *const FIELDS[PART_COUNT] = {"translation", "rotation", "scale"};

typedef struct {
    double ticks;
    double value[4];
} Key;

typedef LIST(Key) Keys;

typedef struct {
    double first_tick, ticks_per_second;
} Clock;

static Key vector_key(double ticks, struct aiVector3D v) {
    return (Key){ticks, {v.x, v.y, v.z}};
}

static Key rotation_key(double ticks, struct aiQuaternion q) {
    return (Key){ticks, {q.x, q.y, q.z, q.w}};
}

static size_t width_of(PosePart part) {
    return part == ROTATION ? 4 : 3;
}

static bool is_usable(const Key *key, PosePart part) {
    double size = vec3_length(vec3_from(key->value)) + fabs(key->value[3]);
    return fabs(key->ticks) < LIMIT_MAGNITUDE && size < LIMIT_MAGNITUDE &&
           (part != ROTATION || size > 0);
}

void conversion_put_pose(GString *fields, const struct aiMatrix4x4 *matrix) {
    struct aiVector3D scale, translation;
    struct aiQuaternion rotation;
    aiDecomposeMatrix(matrix, &scale, &rotation, &translation);
    Key parts[PART_COUNT] = {vector_key(0, translation), rotation_key(0, rotation),
                             vector_key(0, scale)};
    for (PosePart part = 0; part < PART_COUNT; part++) {
        if (is_usable(&parts[part], part)) {
            json_put_numbers(fields, FIELDS[part], parts[part].value, width_of(part));
        }
    }
}

static size_t key_count(const struct aiNodeAnim *channel, PosePart part) {
    return part == TRANSLATION ? channel->mNumPositionKeys
           : part == ROTATION  ? channel->mNumRotationKeys
                               : channel->mNumScalingKeys;
}

static Key key_at(const struct aiNodeAnim *channel, PosePart part, size_t i) {
    if (part == ROTATION) {
        return rotation_key(channel->mRotationKeys[i].mTime, channel->mRotationKeys[i].mValue);
    }
    const struct aiVectorKey *keys = part == SCALE ? channel->mScalingKeys : channel->mPositionKeys;
    return vector_key(keys[i].mTime, keys[i].mValue);
}

// Keys may come before the file's time 0, and a scene's may not.
static Clock clock_of(const struct aiAnimation *animation) {
    const double frames_per_second = 30; // of 3D Studio, whose files do not say
    Clock clock = {0,
                   animation->mTicksPerSecond > 0 ? animation->mTicksPerSecond : frames_per_second};
    for (size_t c = 0; c < animation->mNumChannels; c++) {
        for (PosePart part = 0; part < PART_COUNT; part++) {
            if (key_count(animation->mChannels[c], part) > 1) {
                Key first = key_at(animation->mChannels[c], part, 0);
                clock.first_tick = lesser(clock.first_tick, first.ticks);
            }
        }
    }
    return clock;
}

static double seconds_of(const Key *key, Clock clock) {
    return greater(0, key->ticks - clock.first_tick) / clock.ticks_per_second;
}

static bool have_same_value(const Key *a, const Key *b) {
    bool same = true;
    for (size_t i = 0; i < G_N_ELEMENTS(a->value); i++) {
        same &= a->value[i] == b->value[i];
    }
    return same;
}

// Exporters sample every field at every frame, so only the ends of a run of equal keys are kept.
static Keys gather_keys(const struct aiNodeAnim *channel, PosePart part, Clock clock) {
    Keys keys = {0};
    for (size_t i = 0; i < key_count(channel, part); i++) {
        Key key = key_at(channel, part, i);
        // Times are read as floats, and must still rise.
        if (!is_usable(&key, part) ||
            (keys.count > 0 &&
             (float)seconds_of(&key, clock) <= (float)seconds_of(list_last(&keys), clock))) {
            continue;
        }
        if (keys.count >= 2 && have_same_value(&key, list_last(&keys)) &&
            have_same_value(&key, list_last(&keys) - 1)) {
            keys.count--;
        }
        list_push(&keys, key);
    }
    return keys;
}

static void put_track(const Model *model, GString *fields, size_t node, PosePart part,
                      const Keys *keys, Clock clock) {
    json_open_object(fields, NULL);
    model_put_id(model, fields, "node", node);
    json_put_string(fields, "field", FIELDS[part]);
    json_open_array(fields, "times");
    LIST_EACH (key, keys) {
        json_put_number(fields, NULL, seconds_of(key, clock));
    }
    json_close_array(fields);
    json_open_array(fields, "values");
    LIST_EACH (key, keys) {
        json_put_numbers(fields, NULL, key->value, width_of(part));
    }
    json_close_array(fields);
    json_close_object(fields);
}

// Whether it changes between keys that are too far apart to be samples of a curve.
static bool is_sparse(const Keys *keys, Clock clock) {
    const double longest_frame = 0.11;
    for (size_t i = 1; i < keys->count; i++) {
        const Key *key = &keys->items[i];
        if (seconds_of(key, clock) - seconds_of(key - 1, clock) > longest_frame &&
            !have_same_value(key, key - 1)) {
            return true;
        }
    }
    return false;
}

static void put_channel(const Conversion *conversion, const struct aiNodeAnim *channel,
                        const GPtrArray *targets, Clock clock, GString *tracks) {
    for (PosePart part = 0; part < PART_COUNT; part++) {
        Keys keys = gather_keys(channel, part, clock);
        for (size_t i = 0; keys.count > 0 && i < targets->len; i++) {
            const Placement *target = targets->pdata[i];
            put_track(conversion->model, tracks, target->group, part, &keys, clock);
        }
        if (!conversion->has_linear_keys && is_sparse(&keys, clock)) {
            model_warn(conversion->model, "animations go straight from key to key, by the shorter "
                                          "turn; the file's curves and steps are left out");
        }
        list_free(&keys);
    }
}

void conversion_add_animations(const Conversion *conversion, GHashTable *placements,
                               size_t parent) {
    for (size_t a = 0; a < conversion->scene->mNumAnimations; a++) {
        const struct aiAnimation *animation = conversion->scene->mAnimations[a];
        Clock clock = clock_of(animation);
        g_autoptr(GString) fields = g_string_new(NULL);
        json_open_array(fields, "tracks");
        size_t empty_size = fields->len;
        for (size_t c = 0; c < animation->mNumChannels; c++) {
            const struct aiNodeAnim *channel = animation->mChannels[c];
            const GPtrArray *targets = g_hash_table_lookup(placements, channel->mNodeName.data);
            if (targets) {
                put_channel(conversion, channel, targets, clock, fields);
            }
        }
        if (fields->len == empty_size) {
            continue;
        }
        json_close_array(fields);
        json_put_bool(fields, "loop", true);
        json_put_bool(fields, "clip", true);
        g_autofree char *name = text_name(animation->mName.data);
        model_add(conversion->model, "animation", parent, name, fields);
    }
}
