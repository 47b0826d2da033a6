#include "flat/trial.h"

#include "flat/state.h"
#include "scene/forecast.h"
#include "scene/graph.h"

// A new set, or NULL.
static FieldSet *overridden(const FieldSet *fields, const Override *override, const Scene *scene,
                            Forecast *forecast, Error *error) {
    if (fields->type != override->fields->type) {
        error_set(error, ERROR_INVALID, "the node is now a %s", fields->type->name);
        return NULL;
    }
    g_autoptr(FieldSet) merged = field_set_merge(fields, override->fields, override->unset);
    return forecast_admit(forecast, merged, scene, error) ? g_steal_pointer(&merged) : NULL;
}

bool override_names_entry(const Override *override) {
    LIST_EACH (step, &override->target.steps) {
        if (step->entry != EVERY_ENTRY) {
            return true;
        }
    }
    return false;
}

static bool check_trail(const Trail *trail, Error *error) {
    for (uint32_t i = 1; i < trail->count; i++) {
        if (trail->entries[i - 1] == EVERY_ENTRY && trail->entries[i] != EVERY_ENTRY) {
            return fail(error, ERROR_INVALID,
                        "to name an entry, the path must also name those around it");
        }
    }
    return true;
}

bool override_check(const Override *override, const Flat *flat, Error *error) {
    Resolved resolved;
    Occurrence found;
    if (!node_ref_resolve(&override->target, flat_scene(flat), &resolved, error) ||
        !flat_find_one(flat, &override->target, &found, error) ||
        !check_trail(&found.trail, error)) {
        return false;
    }
    g_auto(Forecast) forecast = {0};
    g_autoptr(FieldSet) merged =
        overridden(resolved.node->fields, override, resolved.scene, &forecast, error);
    return merged != NULL;
}

static void override_node(Trial *trial, const Override *override, Forecast *forecast) {
    Scene *scene = flat_scene(trial->flat);
    Node *node = scene_find(scene, override->target.steps.items[0].id);
    g_autoptr(FieldSet) fields =
        node ? overridden(node_shown_fields(node), override, scene, forecast, &(Error){0}) : NULL;
    if (fields) {
        list_push(&trial->poses, (FormerPose){node, field_set_retain(node->posed)});
        graph_pose(scene, node, fields);
    }
}

static void override_path(Flat *flat, const Override *override, Forecast *forecast) {
    Occurrence found;
    if (!flat_find_one(flat, &override->target, &found, &(Error){0})) {
        return;
    }
    Record *record = found.record;
    const FieldSet *earlier = g_hash_table_lookup(flat->overrides, record);
    FieldSet *fields = overridden(earlier ? earlier : node_shown_fields(record_node(record)),
                                  override, record_scene(record), forecast, &(Error){0});
    if (fields) {
        g_hash_table_insert(flat->overrides, record, fields);
        record_mark(record, true);
    }
}

static void catch_up(Flat *flat) {
    Scene *scene = flat_scene(flat);
    graph_touch(scene);
    graph_spread_changes(scene);
    flat_update(scene->library, CAUSE_TRIAL);
}

Trial trial_begin(Flat *flat, const Overrides *overrides) {
    return trial_begin_in_entry(flat, overrides, &(Overrides){0});
}

Trial trial_begin_in_entry(Flat *flat, const Overrides *overrides, const Overrides *of_entry) {
    if (!overrides || overrides->count == 0) {
        return (Trial){0};
    }
    Trial trial = {flat};
    g_auto(Forecast) forecast = {0};
    flat->overrides = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)field_set_release);
    LIST_EACH (override, overrides) {
        if (!override->target.is_path) {
            override_node(&trial, override, &forecast);
        }
    }
    LIST_EACH (override, overrides) {
        if (override->target.is_path && !override_names_entry(override)) {
            override_path(flat, override, &forecast);
        }
    }
    LIST_EACH (override, of_entry) {
        override_path(flat, override, &forecast);
    }
    // The meshes that the trial replaces would otherwise be made and uploaded again.
    trial.original = volume_retain(flat_tree(flat));
    catch_up(flat);
    return trial;
}

void trial_end(Trial *trial) {
    Flat *flat = trial->flat;
    if (!flat) {
        return;
    }
    g_autoptr(GHashTable) overrides = g_steal_pointer(&flat->overrides);
    GHashTableIter records;
    g_hash_table_iter_init(&records, overrides);
    for (void *record; g_hash_table_iter_next(&records, &record, NULL);) {
        record_mark(record, true);
    }
    while (trial->poses.count > 0) {
        FormerPose former = list_pop(&trial->poses);
        graph_pose(flat_scene(flat), former.node, former.posed);
        field_set_release(former.posed);
    }
    list_free(&trial->poses);
    catch_up(flat);
    volume_release(trial->original);
}
