#include "formats/glb/source.h"

#include "flat/item.h"
#include "flat/visit.h"
#include "formats/glb/falloff.h"
#include "scene/nodes/instances.h"
#include "scene/nodes/root.h"

typedef struct {
    GlbSource *source;
    Scenes scenes;
    LIST(size_t) open; // the stop of each record that has been entered, or NO_STOP
    Box cameras;
    Falloffs falloffs;
} Copier;

#define NO_STOP SIZE_MAX

static Affine *turn_of(const Record *record, bool is_top) {
    Affine turn = AFFINE_IDENTITY;
    const Scene *scene = flat_scene(record->mirror->flat);
    if (is_top && node_value(scene->root, ROOT_UP)->choice == UP_Z) {
        turn = (Affine){.axes = {VEC3(1, 0, 0), VEC3(0, 0, -1), VEC3(0, 1, 0)}};
    } else if (!is_top && !record->link->parent) {
        // An inline may turn its content.
        State unplaced = *record->entering;
        unplaced.world = AFFINE_IDENTITY;
        Occasion at = record_occasion(record);
        State *admitted = state_admitted(&unplaced, &at);
        turn = admitted->world;
        state_release(admitted);
    }
    return affine_equal(&turn, &AFFINE_IDENTITY) ? NULL : g_memdup2(&turn, sizeof turn);
}

// The item has it only as a factor of its matrix, which may have no inverse.
static Affine placement_of(const Record *record) {
    Shape shape = record->fields->type->shape(record->fields, &record->item->material->appearance,
                                              record_scene(record)->resources);
    resource_release(shape.geometry);
    shape.geometry = record->item->geometry;
    return shape_placement(record->fields, &shape);
}

static Stop make_stop(const Record *record, bool is_top) {
    const Node *node = record_node(record);
    bool has_entries = record->fields->type == &TYPE_INSTANCES;
    return (Stop){
        .node = node,
        .id = g_ref_string_acquire(node->id),
        .fields = field_set_retain(record->fields),
        .turn = turn_of(record, is_top),
        .item = (Item *)volume_retain((const Volume *)record->item),
        .placement = record->item ? placement_of(record) : AFFINE_IDENTITY,
        .entries =
            has_entries ? instances_entries(record->fields, record_scene(record)->resources) : NULL,
        .gain = 1,
    };
}

static void add_scene(Scenes *scenes, Scene *scene) {
    LIST_EACH (known, scenes) {
        if (*known == scene) {
            return;
        }
    }
    list_push(scenes, scene);
}

static Verdict enter(void *data, const Record *record, size_t depth) {
    Copier *copier = data;
    GlbSource *source = copier->source;
    if (depth > 0 ? !record_is_active(record)
                  : !field_value(record->fields, NODE_VISIBLE)->boolean) {
        losses_of_inactive(&source->losses, record);
        list_push(&copier->open, NO_STOP);
        return VISIT_PRUNE;
    }
    if (depth == 0 || !record->link->parent) {
        add_scene(&copier->scenes, record->mirror->scene);
    }
    if (record->fields->type == &TYPE_CAMERA) {
        box_add_point(&copier->cameras, record->inside->world.origin);
    }
    losses_of_record(&source->losses, record);
    falloffs_note(&copier->falloffs, record, source->stops.count);
    list_push(&copier->open, source->stops.count);
    list_push(&source->stops, make_stop(record, depth == 0));
    return VISIT_CONTINUE;
}

static Verdict leave(void *data, const Record *record G_GNUC_UNUSED, size_t depth G_GNUC_UNUSED) {
    Copier *copier = data;
    size_t stop = list_pop(&copier->open);
    if (stop != NO_STOP) {
        copier->source->stops.items[stop].end = copier->source->stops.count;
    }
    return VISIT_CONTINUE;
}

GlbSource *glb_source_new(Flat *flat, const Record *top) {
    GlbSource *source = g_new0(GlbSource, 1);
    const Scene *scene = flat_scene(flat);
    source->memory_bytes = scene->limits->memory_bytes;
    losses_of_root(&source->losses, flat_root_fields(flat), record_node(top) == scene->root);
    Copier copier = {source, .cameras = BOX_EMPTY};
    visit_paths(&(PathWalk){{top}}, &(Visitor){&copier, enter, leave});
    glb_source_find_clips(source, &copier.scenes);
    if (!box_is_empty(&copier.cameras)) {
        Box all = snapshot_bounds(flat_snapshot(flat));
        box_add_box(&all, &copier.cameras);
        source->size = vec3_length(box_size(&all));
    }
    falloffs_match(&copier.falloffs, source);
    list_free(&copier.falloffs);
    list_free(&copier.scenes);
    list_free(&copier.open);
    return source;
}

void glb_source_free(GlbSource *source) {
    LIST_EACH (stop, &source->stops) {
        g_ref_string_release(stop->id);
        field_set_release(stop->fields);
        g_free(stop->turn);
        volume_release((const Volume *)stop->item);
        resource_release(stop->entries);
    }
    LIST_EACH (clip, &source->clips) {
        g_ref_string_release(clip->id);
        field_set_release(clip->fields);
        list_free(&clip->channels);
    }
    list_free(&source->stops);
    list_free(&source->clips);
    losses_clear(&source->losses);
    g_free(source);
}
