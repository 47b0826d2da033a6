#include "scene/animation.h"

#include <string.h>

#include "scene/forecast.h"
#include "scene/graph.h"
#include "scene/nodes/animation.h"
#include "scene/nodes/switch.h"

const Reading *track_reading_for(const Track *track, const Node *node, size_t *index) {
    const NodeType *type = node_type(node);
    LIST_EACH (reading, &track->readings) {
        for (*index = 0; *index < NODE_OWN + type->fields.count; ++*index) {
            if (node_type_field(type, *index) == reading->field) {
                return reading;
            }
        }
    }
    return NULL;
}

// It goes by the stored fields, so that an animation can hide the group that holds it and show it
// again.
bool animation_is_active(Scene *scene, Node *animation) {
    NodeList open = {0};
    list_push(&open, animation);
    scene->last_mark++;
    bool active = false;
    while (!active && open.count > 0) {
        const Node *node = list_pop(&open);
        if (!node_value(node, NODE_VISIBLE)->boolean) {
            continue;
        }
        active = node == scene->root;
        PLACE_EACH (link, node) {
            Node *parent = link->parent;
            if (parent && parent->mark != scene->last_mark &&
                !switch_passes_over(parent->fields, link)) {
                parent->mark = scene->last_mark;
                list_push(&open, parent);
            }
        }
    }
    list_free(&open);
    return active;
}

static void add_poses(GHashTable *poses, const Scene *scene, const Tracks *tracks, double time) {
    LIST_EACH (track, &tracks->all) {
        Node *node = scene_find(scene, track->node);
        size_t index = 0;
        const Reading *reading = node ? track_reading_for(track, node, &index) : NULL;
        if (reading) {
            const FieldSet *earlier = g_hash_table_lookup(poses, node);
            Value value = track_value(track, reading, time);
            g_hash_table_insert(poses, node,
                                field_set_with(earlier ? earlier : node->fields, index, &value));
            value_release(reading->field, &value);
        }
    }
}

static void take_poses(Scene *scene, GHashTable *poses) {
    g_autoptr(GList) posed = g_hash_table_get_keys(scene->posed);
    for (const GList *node = posed; node; node = node->next) {
        if (!g_hash_table_contains(poses, node->data)) {
            graph_pose(scene, node->data, NULL);
        }
    }
    GHashTableIter each;
    g_hash_table_iter_init(&each, poses);
    for (void *node, *fields; g_hash_table_iter_next(&each, &node, &fields);) {
        graph_pose(scene, node, fields);
    }
    graph_spread_changes(scene);
}

static int compare_ids(const void *a, const void *b) {
    return strcmp(((const Node *)a)->id, ((const Node *)b)->id);
}

static bool is_clip(const Node *animation) {
    return node_value(animation, ANIMATION_CLIP)->boolean;
}

// The one with the better claim is first. Numbers in ids count by value, as an import gives them.
static int compare_clips(const void *first, const void *second) {
    const Node *a = first, *b = second;
    ClipState state = animation_clip_state(a->fields), other = animation_clip_state(b->fields);
    double lead =
        node_value(a, ANIMATION_STARTED)->number - node_value(b, ANIMATION_STARTED)->number;
    return state != other                    ? (state > other ? -1 : 1)
           : state != CLIP_IDLE && lead != 0 ? (lead > 0 ? -1 : 1)
                                             : strverscmp(a->id, b->id);
}

static guint hash_target(const void *track) {
    return g_str_hash(((const Track *)track)->node);
}

static gboolean same_target(const void *first, const void *second) {
    const Track *a = first, *b = second;
    return strcmp(a->node, b->node) == 0 &&
           strcmp(a->readings.items[0].field->name, b->readings.items[0].field->name) == 0;
}

// Adds the tracks to the set, unless it has one for the same field of the same node as any of them.
static bool claim_targets(GHashTable *claimed, const Tracks *tracks) {
    LIST_EACH (track, &tracks->all) {
        if (g_hash_table_contains(claimed, track)) {
            return false;
        }
    }
    LIST_EACH (track, &tracks->all) {
        g_hash_table_add(claimed, track);
    }
    return true;
}

// The animations that act, in the order in which they apply.
static GList *acting_animations(Scene *scene, Moment moment) {
    g_autoptr(GList) clips = NULL;
    GList *acting = NULL;
    TABLE_EACH (each, scene->animations) {
        Node *node = each;
        bool idle =
            is_clip(node) && !moment.scrubbed && animation_clip_state(node->fields) == CLIP_IDLE;
        if (!idle && node_value(node, ANIMATION_TRACKS)->tracks && node->paths > 0 &&
            animation_is_active(scene, node)) {
            GList **list = is_clip(node) ? &clips : &acting;
            *list = g_list_prepend(*list, node);
        }
    }
    g_autoptr(GHashTable) claimed = g_hash_table_new(hash_target, same_target);
    clips = g_list_sort(clips, compare_clips);
    for (const GList *clip = clips; clip; clip = clip->next) {
        if (claim_targets(claimed, node_value(clip->data, ANIMATION_TRACKS)->tracks)) {
            acting = g_list_prepend(acting, clip->data);
        }
    }
    return g_list_sort(acting, compare_ids);
}

static void drop_impossible(GHashTable *poses, const Scene *scene) {
    g_auto(Forecast) forecast = {0};
    GHashTableIter each;
    g_hash_table_iter_init(&each, poses);
    for (void *fields; g_hash_table_iter_next(&each, NULL, &fields);) {
        if (!forecast_admit(&forecast, fields, scene, &(Error){0})) {
            g_hash_table_iter_remove(&each);
        }
    }
}

GHashTable *animation_poses(Scene *scene, Moment moment, bool *moving) {
    GHashTable *poses = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)field_set_release);
    g_autoptr(GList) acting = acting_animations(scene, moment);
    *moving = false;
    for (const GList *entry = acting; entry; entry = entry->next) {
        const FieldSet *fields = ((const Node *)entry->data)->fields;
        add_poses(poses, scene, field_value(fields, ANIMATION_TRACKS)->tracks,
                  moment.scrubbed ? animation_time_after(fields, moment.seconds)
                                  : animation_time_at(fields, moment.seconds));
        *moving |= !moment.scrubbed && animation_is_moving(fields, moment.seconds);
    }
    drop_impossible(poses, scene);
    return poses;
}

bool animation_pose(Scene *scene, Moment moment) {
    if ((scene->at_rest && !moment.scrubbed) || !scene_is_animated(scene)) {
        return false;
    }
    bool moving = false;
    g_autoptr(GHashTable) poses = animation_poses(scene, moment, &moving);
    take_poses(scene, poses);
    scene->at_rest = !moment.scrubbed && !moving;
    return moving;
}
