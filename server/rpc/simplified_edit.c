#include "rpc/simplified_edit.h"

#include "rpc/commit.h"
#include "rpc/node_params.h"
#include "rpc/simplified_copy.h"
#include "scene/unfolding.h"
#include "wire/ops.h"

// The distance at which one unit covers a pixel of 1080 rows, with the default field of view.
#define ONE_PIXEL_DISTANCE (1080 / (2 * tan(radians(45) / 2)))

typedef struct {
    char *id; // a GRefString
    double triangles, error;
} Level;

typedef struct {
    const Simplification *job;
    CopySource source;
    char *id;
    LIST(Level) levels;
    OpList copies, placing;
} Plan;

static void plan_clear(Plan *plan) {
    LIST_EACH (level, &plan->levels) {
        g_ref_string_release(level->id);
    }
    list_free(&plan->levels);
    op_list_free(&plan->copies);
    op_list_free(&plan->placing);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Plan, plan_clear)

static Node *find_original(const NodeRef *ref, Scene *scene, Error *error) {
    Resolved found;
    if (!node_ref_resolve(ref, scene, &found, error)) {
        return NULL;
    }
    bool inlined = false;
    Resolved at = {scene, scene_find(scene, ref->steps.items[0].id)};
    for (size_t i = 1; i < ref->steps.count; i++) {
        const Link *link = NULL;
        at = step_follow(at, &ref->steps.items[i], &link);
        inlined |= !link;
    }
    if (inlined || found.node == scene->root) {
        error_set(error, ERROR_INVALID,
                  inlined
                      ? "that is an inline's content; simplify it in its own scene, or import it"
                      : "the root cannot be copied; put its children in a group");
        return NULL;
    }
    return unfolding_check_subtree(scene, found.node, error) ? found.node : NULL;
}

Node *simplification_check(const Simplification *job, Scene *scene, Error *error) {
    Node *original = find_original(&job->original, scene, error);
    const char *fault = NULL;
    if (!original) {
        fault = "id";
    } else if (job->parent && !scene_need(scene, job->parent, error)) {
        fault = "parent";
    } else if (job->as && scene_find(scene, job->as)) {
        error_set(error, ERROR_ALREADY_EXISTS, "there is already a node '%s'; choose another id",
                  job->as);
        fault = "as";
    }
    if (fault) {
        error_set_field(error, fault);
    }
    return fault ? NULL : original;
}

// Gives the slices their assets, which `held` then owns.
static bool store_meshes(Simplification *job, Resources *resources, GPtrArray *held, Error *error) {
    for (size_t i = 0; i < job->surfaces.all.count * job->goals.count; i++) {
        Reduced *reduced = &job->reduced[i];
        Asset *asset = reduced->triangles ? asset_add(resources, &reduced->content, error) : NULL;
        if (reduced->triangles && !asset) {
            return false;
        }
        g_ptr_array_add(held, asset);
        for (size_t field = 0; field < MESH_FIELD_COUNT; field++) {
            reduced->slices[field].asset = asset;
        }
    }
    return true;
}

static bool has_no_new_surface(const Simplification *job, const Surfaces *now, Error *error) {
    LIST_EACH (surface, &now->all) {
        if (!g_hash_table_contains(job->surfaces.distinct, *surface)) {
            return fail(error, ERROR_CONFLICT,
                        "shapes were added or changed while they were being simplified; try again");
        }
    }
    return true;
}

// How many times larger it has been scaled since its error was measured.
static double growth(const Surface *then, const Surface *now) {
    double most = 0;
    for (int i = 0; i < 3; i++) {
        most =
            greater(most, then->stretch.at[i] > 0 ? now->stretch.at[i] / then->stretch.at[i] : 0);
    }
    return most;
}

// `goal` is NULL for the full detail. Takes over the id.
static void add_level(Plan *plan, char *id, const size_t *goal) {
    const Simplification *job = plan->job;
    const Surfaces *now = plan->source.surfaces;
    g_autofree const Reduced **meshes = g_new0(const Reduced *, now->all.count);
    Level level = {id, now->other_triangles};
    for (size_t i = 0; i < now->all.count; i++) {
        const Surface *surface = now->all.items[i];
        const Surface *then = g_hash_table_lookup(job->surfaces.distinct, surface);
        const Reduced *mesh = goal ? &job->reduced[then->number * job->goals.count + *goal] : NULL;
        meshes[i] = mesh && mesh->triangles > 0 ? mesh : NULL;
        size_t triangles = meshes[i] ? mesh->triangles : surface->geometry->elements;
        level.triangles += surface->drawn * (double)triangles;
        level.error = greater(level.error, meshes[i] ? mesh->error * growth(then, surface) : 0);
    }
    CopySource source = plan->source;
    source.meshes = meshes;
    simplified_copy(&source, id, &plan->copies);
    list_push(&plan->levels, level);
}

// From the frame above the original to the world, for its largest instance.
static double scale_in_world(const Plan *plan) {
    Occurrences places = {0};
    flat_find(plan->source.flat, &plan->job->original, &places, &(Error){0});
    double most = 0;
    LIST_EACH (place, &places) {
        Affine world, above;
        // The first entry stands for them all.
        Trail trail = {.count = enclosure_nesting(place->record->entering->enclosure)};
        const Record *parent = place->record->parent;
        trail.count += parent && parent->fields->type == &TYPE_INSTANCES;
        if (occurrence_world(&(Occurrence){place->record, trail}, &world, &above)) {
            most = greater(most, vec3_largest(affine_stretch(&above)));
        }
    }
    list_free(&places);
    return most > 0 ? most : 1;
}

static void write_lod(GString *out, const Plan *plan) {
    const Surfaces *surfaces = plan->source.surfaces;
    Box bounds = drawn_loose_bounds(&surfaces->drawn);
    bounds = box_is_empty(&bounds) ? (Box){surfaces->own.origin, surfaces->own.origin} : bounds;
    json_open_object(out, NULL);
    json_put_string(out, "op", "add");
    json_put_string(out, "type", TYPE_LOD.name);
    json_put_string(out, "id", plan->id);
    json_put_null(out, "parent");
    json_open_object(out, "fields");
    json_put_numbers(out, "center", box_center(&bounds).at, 3);
    json_open_array(out, "ranges");
    // The nearest part of it may be a radius nearer than its centre.
    double radius = vec3_length(box_size(&bounds)) / 2, scale = scale_in_world(plan), error = 0;
    for (size_t i = 1; i < plan->levels.count; i++) {
        error = greater(error,
                        plan->levels.items[i].error * vec3_largest(affine_stretch(&surfaces->own)));
        double range = lesser(LIMIT_MAGNITUDE, scale * (radius + error * ONE_PIXEL_DISTANCE));
        json_put_number(out, NULL, plan->job->has_ranges ? plan->job->ranges[i - 1] : range);
    }
    json_close_array(out);
    json_close_object(out);
    json_close_object(out);
}

static void add_levels(Plan *plan) {
    if (!plan->job->as_lod) {
        add_level(plan, g_ref_string_acquire(plan->id), &(size_t){0});
        return;
    }
    for (size_t child = 0; child <= plan->job->goals.count; child++) {
        g_autofree char *name = g_strdup_printf("%zu", child);
        char *id = scene_id_below(plan->source.scene, plan->id, name, node_type(plan->source.top));
        add_level(plan, id, child > 0 ? &(size_t){child - 1} : NULL);
        op_list_push(&plan->placing, (Op){OP_LINK, id, plan->id});
    }
}

// The place that a path ends at; NULL for an id.
static const Link *named_link(const Plan *plan) {
    const NodeRef *ref = &plan->job->original;
    if (ref->steps.count < 2) {
        return NULL;
    }
    const Step *last = list_last(&ref->steps);
    return node_link_under(plan->source.top, scene_find(plan->source.scene, last[-1].id),
                           MAX(last->place, 1));
}

static void take_places(Plan *plan) {
    const Link *named = named_link(plan);
    PLACE_EACH (link, plan->source.top) {
        if (!named || link == named) {
            Op op = op_for_link(OP_UNLINK, link);
            op_list_push(&plan->placing, op);
            op.kind = OP_LINK;
            op.id = plan->id;
            op.place = named ? 0 : op.place;
            op_list_push(&plan->placing, op);
        }
    }
}

// Next to the original the same state reaches it; but a switch or a lod counts its children.
static void put_beside(Plan *plan) {
    const Node *top = plan->source.top;
    const Link *link = named_link(plan);
    if (!link && node_only_parent(top)) {
        link = node_first_place(top);
    }
    const Node *parent = plan->job->parent ? scene_find(plan->source.scene, plan->job->parent)
                         : link            ? link->parent
                                           : plan->source.scene->root;
    bool next = link && link->parent == parent && node_type(parent) != &TYPE_SWITCH &&
                node_type(parent) != &TYPE_LOD;
    op_list_push(&plan->placing, (Op){OP_LINK, plan->id, parent->id,
                                      .index = next ? link_index(link) + 1 : 0, .has_index = next});
}

static bool apply(Plan *plan, Call *call, Error *error) {
    g_autoptr(GString) ops = g_string_new(NULL);
    json_open_array(ops, NULL);
    if (plan->job->as_lod) {
        write_lod(ops, plan);
    }
    const OpList *lists[] = {&plan->copies, &plan->placing};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        g_autoptr(GString) list = g_string_new(NULL);
        wire_write_ops(list, NULL, lists[i]);
        json_put_entries(ops, (JsonText){list->str, list->len});
    }
    json_close_array(ops);
    g_autofree char *label = g_strconcat("Simplify ", plan->source.top->id, NULL);
    return call_commit_written(call, ops, NULL, label, error);
}

static void write_result(GString *out, const Plan *plan) {
    json_put_string(out, "id", plan->id);
    json_open_array(out, "levels");
    LIST_EACH (level, &plan->levels) {
        json_open_object(out, NULL);
        json_put_string(out, "id", level->id);
        json_put_number(out, "triangles", level->triangles);
        json_put_number(out, "error", level->error);
        json_close_object(out);
    }
    json_close_array(out);
}

bool simplification_commit(Simplification *job, Call *call, Error *error) {
    Scene *scene = call->document->scene;
    Node *top = simplification_check(job, scene, error);
    if (!top) {
        error_prefix(error, "the scene changed during the simplification");
        return false;
    }
    g_auto(Surfaces) now = surfaces_below(scene, top);
    g_autoptr(GPtrArray) assets = g_ptr_array_new_with_free_func((GDestroyNotify)resource_release);
    if (!has_no_new_surface(job, &now, error) ||
        !store_meshes(job, scene->resources, assets, error)) {
        return false;
    }
    g_autoptr(Flat) flat = call_flat_for(call, &job->original, error);
    g_autoptr(GRefString) id = job->as ? g_ref_string_acquire(job->as)
                                       : scene_fresh_id(scene, job->as_lod ? "lod" : "simplified");
    g_auto(Plan) plan = {job, {scene, top, flat, &now}, id};
    if (!flat) {
        return false;
    }
    add_levels(&plan);
    if (job->replace) {
        take_places(&plan);
    } else if (!job->detached) {
        put_beside(&plan);
    }
    if (!apply(&plan, call, error)) {
        return false;
    }
    call_put_rev(call, call->document);
    write_result(call->result, &plan);
    return true;
}
