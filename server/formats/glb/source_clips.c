// Finds the animations that act on what is exported, wherever in their scenes they stand.
#include <string.h>

#include "formats/glb/source.h"
#include "scene/nodes/animation.h"

typedef struct {
    GlbSource *source;
    GHashTable *exported, *moved; // sets of nodes
    GHashTable *claimed;          // for a node, the FieldMask of the clip's channels
} Search;

// False if the clip has a channel for it already.
static bool claim(Search *search, const Node *node, size_t field) {
    size_t fields = GPOINTER_TO_SIZE(g_hash_table_lookup(search->claimed, node));
    g_hash_table_insert(search->claimed, (void *)node, GSIZE_TO_POINTER(fields | FIELD_BIT(field)));
    return !(fields & FIELD_BIT(field));
}

static void add_track(Search *search, Clip *clip, const Scene *scene, const Track *track,
                      bool clip_is_exported) {
    const Node *node = scene_find(scene, track->node);
    size_t field = 0;
    Channel channel = {node, track, node ? track_reading_for(track, node, &field) : NULL};
    if (!channel.reading) {
        return;
    }
    bool is_exported = g_hash_table_contains(search->exported, node);
    if (field != NODE_TRANSLATION && field != NODE_ROTATION && field != NODE_SCALE) {
        if (is_exported || clip_is_exported) {
            losses_add(&search->source->losses, LOSS_TRACKS, "%s of '%s'",
                       channel.reading->field->name, node->id);
        }
    } else if (is_exported && claim(search, node, field)) {
        g_hash_table_add(search->moved, (void *)node);
        list_push(&clip->channels, channel);
    }
}

static void add_clip(Search *search, Scene *scene, Node *animation) {
    const Tracks *tracks = node_value(animation, ANIMATION_TRACKS)->tracks;
    bool is_exported = g_hash_table_contains(search->exported, animation);
    if (!tracks || !(is_exported || animation_is_active(scene, animation))) {
        return;
    }
    Clip clip = {0};
    // Of two tracks on one field, the later wins.
    for (size_t i = tracks->all.count; i-- > 0;) {
        add_track(search, &clip, scene, &tracks->all.items[i], is_exported);
    }
    if (clip.channels.count == 0) {
        return;
    }
    if (node_value(animation, ANIMATION_SPEED)->number <= 0) {
        losses_add(&search->source->losses, LOSS_SPEED, "'%s'", animation->id);
    }
    clip.id = g_ref_string_acquire(animation->id);
    clip.fields = field_set_retain(animation->fields);
    list_push(&search->source->clips, clip);
}

static bool rests(const Clip *clip) {
    return field_value(clip->fields, ANIMATION_CLIP)->boolean &&
           animation_clip_state(clip->fields) == CLIP_IDLE;
}

// Viewers play the first, so clips that rest come last. An import's "a/9" is before its "a/10".
static int compare_clips(const void *first, const void *second) {
    const Clip *a = first, *b = second;
    return rests(a) != rests(b) ? rests(a) - rests(b) : strverscmp(a->id, b->id);
}

void glb_source_find_clips(GlbSource *source, const Scenes *scenes) {
    size_t animations = 0;
    LIST_EACH (scene, scenes) {
        animations += g_hash_table_size((*scene)->animations);
    }
    if (animations == 0) {
        return;
    }
    g_autoptr(GHashTable) exported = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) moved = g_hash_table_new(NULL, NULL);
    LIST_EACH (stop, &source->stops) {
        g_hash_table_add(exported, (void *)stop->node);
    }
    LIST_EACH (scene, scenes) {
        TABLE_EACH (animation, (*scene)->animations) {
            g_autoptr(GHashTable) claimed = g_hash_table_new(NULL, NULL);
            add_clip(&(Search){source, exported, moved, claimed}, *scene, animation);
        }
    }
    LIST_EACH (stop, &source->stops) {
        stop->animated = g_hash_table_contains(moved, stop->node);
    }
    if (source->clips.count > 1) {
        qsort(source->clips.items, source->clips.count, sizeof(Clip), compare_clips);
    }
    if (source->clips.count > 1 && !rests(&source->clips.items[1])) {
        losses_add(&source->losses, LOSS_TOGETHER, "'%s'", source->clips.items[1].id);
    }
}
