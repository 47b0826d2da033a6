// Writes a clip as an animation. glTF has no speed, so that goes into the times.
#include "scene/nodes/animation.h"

#include "formats/glb/writer.h"

static size_t add_times(GlbFile *file, const Array *given, double speed) {
    size_t count = array_count(given);
    g_autofree float *times = g_new(float, count);
    for (size_t key = 0; key < count; key++) {
        times[key] = (float)lesser(array_at(given, key) / speed, LIMIT_MAGNITUDE);
        // They must still rise as floats.
        if (key > 0 && times[key] <= times[key - 1]) {
            times[key] = nextafterf(times[key - 1], INFINITY);
        }
    }
    return glb_add_array(file, &(GlbArray){times, count, 1, GLB_FLOAT, .bounded = true});
}

static float *append_numbers(float *at, const Value *value, size_t width, double factor) {
    for (size_t i = 0; i < width; i++) {
        *at++ = (float)CLAMP(value->numbers[i] * factor, -LIMIT_MAGNITUDE, LIMIT_MAGNITUDE);
    }
    return at;
}

static size_t add_values(GlbFile *file, const Channel *channel, bool cubic, double speed) {
    size_t keys = channel->reading->values.count, count = cubic ? 3 * keys : keys;
    size_t width = value_width(channel->reading->field, channel->reading->values.items);
    g_autofree float *numbers = g_new(float, count *width);
    float *at = numbers;
    Value previous;
    for (size_t i = 0; i < keys; i++) {
        CurveKey key = track_key(channel->track, channel->reading, i, i > 0 ? &previous : NULL);
        at = cubic ? append_numbers(at, &key.arriving, width, speed) : at;
        at = append_numbers(at, &key.value, width, 1);
        at = cubic ? append_numbers(at, &key.leaving, width, speed) : at;
        previous = key.value;
    }
    return glb_add_array(file, &(GlbArray){numbers, count, width, GLB_FLOAT});
}

static void put_sampler(GString *samplers, GlbFile *file, const Channel *channel, double speed) {
    static const char *const NAMES[] = {"STEP", "LINEAR", "CUBICSPLINE"};
    const Track *track = channel->track;
    // A spline needs two keys.
    Interpolation kind = array_count(track->times) > 1 ? track->interpolation : INTERPOLATE_STEP;
    json_open_object(samplers, NULL);
    glb_put_index(samplers, "input", add_times(file, track->times, speed));
    glb_put_index(samplers, "output", add_values(file, channel, kind == INTERPOLATE_CUBIC, speed));
    json_put_string(samplers, "interpolation", NAMES[kind]);
    json_close_object(samplers);
}

// A node that is drawn in several places is as many nodes in glTF.
static void put_channels(GString *out, const Channel *channel, const GArray *nodes,
                         size_t sampler) {
    for (guint i = 0; i < nodes->len; i++) {
        json_open_object(out, NULL);
        glb_put_index(out, "sampler", sampler);
        json_open_object(out, "target");
        glb_put_index(out, "node", g_array_index(nodes, size_t, i));
        json_put_string(out, "path", channel->reading->field->name);
        json_close_object(out);
        json_close_object(out);
    }
}

void glb_add_animation(Writer *writer, const Clip *clip) {
    double speed = fabs(field_value(clip->fields, ANIMATION_SPEED)->number);
    g_autoptr(GString) out = g_string_new("{");
    g_autoptr(GString) samplers = g_string_new("[");
    json_put_string(out, "name", glb_name(clip->fields, clip->id));
    json_open_array(out, "channels");
    size_t count = 0;
    LIST_EACH (channel, &clip->channels) {
        const GArray *nodes = g_hash_table_lookup(writer->copies, channel->node);
        if (nodes && !writer->file.failed) {
            put_sampler(samplers, &writer->file, channel, speed > 0 ? speed : 1);
            put_channels(out, channel, nodes, count++);
        }
    }
    json_close_array(out);
    json_close_array(samplers);
    json_put_text(out, "samplers", (JsonText){samplers->str, samplers->len});
    if (count > 0) {
        glb_add(&writer->file, GLB_ANIMATIONS, out);
    }
}
