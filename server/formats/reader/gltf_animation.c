// Turns each animation into a clip, whose keys are slices of one asset.

#include <string.h>

#include "base/json_writer.h"
#include "base/limits.h"
#include "formats/reader/gltf_motion.h"

typedef struct {
    const char *path, *field;
    size_t width; // 0 for as many as the mesh has morph targets
} Property;

static const Property PROPERTIES[] = {
    {"translation", "translation", 3},
    {"rotation", "rotation", 4},
    {"scale", "scale", 3},
    {"weights", "morph_weights", 0},
};

// The arrays of a track. The last three are in the order in which a spline's keys hold them.
enum { TIMES, IN_TANGENTS, VALUES, OUT_TANGENTS, ARRAYS };
static const char *const ARRAY_KEYS[ARRAYS] = {"times", "in_tangents", "values", "out_tangents"};

typedef struct {
    const Property *property;
    ShapeRange targets; // nodes of the model
    const char *interpolation;
    size_t keys, width;
    float *arrays[ARRAYS];
    size_t offsets[ARRAYS]; // in the asset
} Channel;

typedef struct {
    Gltf *gltf;
    const GltfNode *nodes;
    const char *name;
    LIST(Part) samplers;
    LIST(Channel) channels;
} Clip;

// NULL if the channel acts on anything else.
static const Property *property_of(Part channel, Part *node) {
    Part target = part_object(channel, "target");
    *node = part_follow(target, "node", TABLE_NODES);
    for (size_t i = 0; node->json && i < G_N_ELEMENTS(PROPERTIES); i++) {
        if (strcmp(part_string(target, "path", ""), PROPERTIES[i].path) == 0) {
            return &PROPERTIES[i];
        }
    }
    return NULL;
}

// So that a fault says which it is in.
static Part as_animation(Part item, size_t index) {
    return (Part){item.file, item.json, "animations", index};
}

void gltf_mark_animated(Gltf *gltf, GltfNode *nodes) {
    size_t index = 0;
    for (Part item = part_first(part_root(&gltf->json), "animations"); item.json;
         item = part_next(item)) {
        for (Part channel = part_first(as_animation(item, index++), "channels"); channel.json;
             channel = part_next(channel)) {
            Part node;
            const Property *property = property_of(channel, &node);
            if (property) {
                *(property->width ? &nodes[node.index].moves : &nodes[node.index].morphs) = true;
            }
        }
    }
}

static size_t length_of(const Channel *channel, int array) {
    return channel->keys * (array == TIMES ? 1 : channel->width);
}

static void channel_clear(Channel *channel) {
    for (int array = 0; array < ARRAYS; array++) {
        g_free(channel->arrays[array]);
    }
}

// What keeps its keys from playing, or NULL.
static const char *problem_in_keys(const Channel *channel) {
    for (int array = 0; array < ARRAYS; array++) {
        for (size_t i = 0; channel->arrays[array] && i < length_of(channel, array); i++) {
            if (!(fabsf(channel->arrays[array][i]) < LIMIT_MAGNITUDE / 4)) {
                return "keys that are not numbers of ordinary size";
            }
        }
    }
    for (size_t key = 0; key < channel->keys; key++) {
        const float *value = channel->arrays[VALUES] + key * channel->width;
        if (key > 0 && channel->arrays[TIMES][key] < channel->arrays[TIMES][key - 1]) {
            return "times that run backwards";
        }
        if (channel->property->width == 4 && vec3_length(vec3_from_floats(value)) == 0 &&
            value[3] == 0) {
            return "a rotation that is all zeros";
        }
    }
    return NULL;
}

static void split_spline(Channel *channel) {
    g_autofree float *triples = channel->arrays[VALUES];
    for (int array = IN_TANGENTS; array <= OUT_TANGENTS; array++) {
        channel->arrays[array] = g_new(float, length_of(channel, array));
        for (size_t key = 0; key < channel->keys; key++) {
            memcpy(channel->arrays[array] + key * channel->width,
                   triples + (key * 3 + (size_t)(array - IN_TANGENTS)) * channel->width,
                   channel->width * sizeof(float));
        }
    }
}

// Gives what is wrong with them, or NULL.
static const char *read_keys(Gltf *gltf, Part sampler, Channel *channel) {
    const char *kind = part_string(sampler, "interpolation", "LINEAR");
    bool is_spline = strcmp(kind, "CUBICSPLINE") == 0;
    channel->interpolation = is_spline                     ? "cubic"
                             : strcmp(kind, "STEP") == 0   ? "step"
                             : strcmp(kind, "LINEAR") == 0 ? "linear"
                                                           : NULL;
    if (!channel->interpolation) {
        return "an unknown interpolation";
    }
    Part input = part_follow(sampler, "input", TABLE_ACCESSORS);
    Part output = part_follow(sampler, "output", TABLE_ACCESSORS);
    Window times = gltf_accessor_window(input), values = gltf_accessor_window(output);
    size_t width = MAX(channel->property->width, 1);
    channel->keys = times.count;
    if (times.count == 0 ||
        values.count * width != length_of(channel, VALUES) * (is_spline ? 3 : 1)) {
        return "no keys, or values that do not match their times";
    }
    channel->arrays[TIMES] = gltf_accessor_floats(gltf, input, 1, times);
    channel->arrays[VALUES] = gltf_accessor_floats(gltf, output, width, values);
    if (!channel->arrays[TIMES] || !channel->arrays[VALUES]) {
        return "keys that cannot be read";
    }
    if (is_spline) {
        split_spline(channel);
    }
    return problem_in_keys(channel);
}

static void read_channel(Clip *clip, Part part) {
    Part node;
    const Property *property = property_of(part, &node);
    if (!property) {
        model_warn(clip->gltf->model,
                   "animations of anything but a node's transform and weights are left out");
        return;
    }
    const GltfNode *target = &clip->nodes[node.index];
    Channel channel = {property, {target->group, target->group + 1}, .width = property->width};
    if (property->width == 0) {
        channel.targets = target->shapes;
        channel.width = gltf_target_count(part_follow(node, "mesh", TABLE_MESHES));
    }
    size_t sampler = part_size(part, "sampler", SIZE_MAX);
    if (sampler >= clip->samplers.count) {
        part_record_fault(part, ERROR_INVALID, "a channel names no sampler of the %zu that it has",
                          clip->samplers.count);
        return;
    }
    // There is nothing for it to move.
    if (target->group == MODEL_TOP || channel.width == 0) {
        return;
    }
    const char *problem = read_keys(clip->gltf, clip->samplers.items[sampler], &channel);
    if (problem) {
        model_warn(clip->gltf->model, "channels of the animation '%s' are left out, for %s",
                   clip->name, problem);
        channel_clear(&channel);
    } else {
        list_push(&clip->channels, channel);
    }
}

// A track's times start at 0 or later, and rise. Exporters write two equal ones for a jump.
static void mend_times(Clip *clip) {
    float earliest = 0;
    LIST_EACH (channel, &clip->channels) {
        earliest = MIN(earliest, channel->arrays[TIMES][0]);
    }
    if (earliest < 0) {
        model_warn(clip->gltf->model, "the animation '%s' starts at %g seconds, and is moved to 0",
                   clip->name, (double)earliest);
    }
    LIST_EACH (channel, &clip->channels) {
        float *times = channel->arrays[TIMES];
        for (size_t key = 0; key < channel->keys; key++) {
            times[key] -= earliest;
            if (key > 0 && times[key] <= times[key - 1]) {
                times[key] = nextafterf(times[key - 1], INFINITY);
            }
        }
    }
}

// Equal arrays are stored once, as most channels have the same times.
static DigestName pack_keys(Clip *clip) {
    GString *bytes = g_string_new(NULL);
    g_autoptr(GHashTable) offsets =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    LIST_EACH (channel, &clip->channels) {
        for (int array = 0; array < ARRAYS; array++) {
            if (!channel->arrays[array]) {
                continue;
            }
            size_t size = length_of(channel, array) * sizeof(float);
            g_autoptr(GBytes) content = g_bytes_new_static(channel->arrays[array], size);
            void *offset = NULL;
            if (!g_hash_table_lookup_extended(offsets, content, NULL, &offset)) {
                offset = GSIZE_TO_POINTER(bytes->len);
                g_hash_table_insert(offsets, g_bytes_ref(content), offset);
                g_string_append_len(bytes, (const char *)channel->arrays[array], (gssize)size);
            }
            channel->offsets[array] = GPOINTER_TO_SIZE(offset);
        }
    }
    g_autoptr(GBytes) asset = g_string_free_to_bytes(bytes);
    return model_add_asset(clip->gltf->model, asset);
}

static void put_track(const Model *model, const Channel *channel, size_t node, const char *asset,
                      GString *fields) {
    json_open_object(fields, NULL);
    model_put_id(model, fields, "node", node);
    json_put_string(fields, "field", channel->property->field);
    json_put_string(fields, "interpolation", channel->interpolation);
    for (int array = 0; array < ARRAYS; array++) {
        if (channel->arrays[array]) {
            json_open_object(fields, ARRAY_KEYS[array]);
            json_put_string(fields, "asset", asset);
            json_put_string(fields, "type", "f32");
            json_put_number(fields, "offset", (double)channel->offsets[array]);
            json_put_number(fields, "count", (double)length_of(channel, array));
            json_close_object(fields);
        }
    }
    json_close_object(fields);
}

static void add_clip(Clip *clip) {
    mend_times(clip);
    DigestName asset = pack_keys(clip);
    g_autoptr(GString) fields = g_string_new(NULL);
    json_put_bool(fields, "clip", true);
    json_put_bool(fields, "loop", true);
    json_open_array(fields, "tracks");
    LIST_EACH (channel, &clip->channels) {
        for (size_t node = channel->targets.first; node < channel->targets.end; node++) {
            put_track(clip->gltf->model, channel, node, asset.text, fields);
        }
    }
    json_close_array(fields);
    model_add(clip->gltf->model, "animation", MODEL_TOP, clip->name, fields);
}

static void add_animation(Gltf *gltf, Part animation, const GltfNode *nodes) {
    g_autofree char *numbered = g_strdup_printf("Animation %zu", animation.index + 1);
    const char *name = part_string(animation, "name", "");
    Clip clip = {gltf, nodes, *name ? name : numbered};
    for (Part item = part_first(animation, "samplers"); item.json; item = part_next(item)) {
        list_push(&clip.samplers, item);
    }
    for (Part item = part_first(animation, "channels"); item.json; item = part_next(item)) {
        read_channel(&clip, item);
    }
    if (clip.channels.count > 0) {
        add_clip(&clip);
    } else {
        model_warn(gltf->model, "animations that move nothing in the scene are left out");
    }
    LIST_EACH (channel, &clip.channels) {
        channel_clear(channel);
    }
    list_free(&clip.channels);
    list_free(&clip.samplers);
}

void gltf_add_animations(Gltf *gltf, const GltfNode *nodes) {
    size_t index = 0;
    for (Part item = part_first(part_root(&gltf->json), "animations"); item.json;
         item = part_next(item)) {
        add_animation(gltf, as_animation(item, index++), nodes);
    }
}
