#include "query/surfaces.h"

#include "flat/item.h"
#include "scene/deformation.h"

typedef struct {
    double count, stretch;
} Multiplicity;

typedef struct {
    Surfaces surfaces;
    Scene *scene;
    Affine to_top;
    GHashTable *multiplicities; // by Entries
} Search;

static guint hash_surface(const void *surface) {
    return g_direct_hash(((const Surface *)surface)->geometry);
}

static gboolean surfaces_equal(const void *first, const void *second) {
    const Surface *a = first, *b = second;
    return a->geometry == b->geometry && a->groups == b->groups;
}

static Multiplicity multiplicity_of(Search *search, const Entries *entries) {
    Multiplicity *known = g_hash_table_lookup(search->multiplicities, entries);
    if (known) {
        return *known;
    }
    Multiplicity found = {0};
    for (size_t entry = 0; entry < entries->count; entry++) {
        Affine matrix;
        if (entries_matrix(entries, entry, &matrix)) {
            found.count++;
            found.stretch = greater(found.stretch, vec3_largest(affine_stretch(&matrix)));
        }
    }
    g_hash_table_insert(search->multiplicities, (void *)entries, g_memdup2(&found, sizeof found));
    return found;
}

// How many times a record is drawn, and how much `placement` within it is stretched.
static double unfold(Search *search, const Record *record, const State *state,
                     const Affine *placement, Vec3 *stretch) {
    double count = record->shown;
    Affine matrix = affine_multiply(&state->world, placement);
    for (const Enclosure *link = state->enclosure; link; link = link->outer) {
        if (link->within.kind == WITHIN_ENTRIES) {
            Multiplicity entries = multiplicity_of(search, link->within.entries);
            count *= entries.count;
            // Entries may turn it any way within their frame.
            Affine frame = enclosure_nesting(link->outer) > 0
                               ? link->within.frame
                               : affine_multiply(&search->to_top, &link->within.frame);
            double most = entries.stretch * vec3_largest(affine_stretch(&frame));
            matrix = affine_scaling(vec3_scale(affine_stretch(&matrix), most));
        }
        count *= link->within.kind != WITHIN_LEVEL || link->within.first;
    }
    if (enclosure_nesting(state->enclosure) == 0) {
        matrix = affine_multiply(&search->to_top, &matrix);
    }
    *stretch = affine_stretch(&matrix);
    return count;
}

static Surface *surface_for(Surfaces *surfaces, const Node *node, const Shape *shape) {
    Surface key = {shape->geometry, shape->palette ? shape->palette->choices : NULL,
                   .number = surfaces->all.count};
    Surface *surface = g_hash_table_lookup(surfaces->of_node, node);
    surface = surface ? surface : g_hash_table_lookup(surfaces->distinct, &key);
    if (!surface) {
        surface = g_memdup2(&key, sizeof key);
        resource_retain(key.geometry);
        resource_retain(key.groups);
        list_push(&surfaces->all, surface);
        g_hash_table_add(surfaces->distinct, surface);
    }
    g_hash_table_insert(surfaces->of_node, (void *)node, surface);
    return surface;
}

static void add_shape(Search *search, const Record *record) {
    // The stored fields, since those are what a copy gets.
    const FieldSet *fields = record_node(record)->fields;
    State *state = record_state(record);
    Shape shape =
        fields->type->shape(fields, &state->material->appearance, search->scene->resources);
    if (shape.geometry && shape.geometry->mesh.topology == TOPOLOGY_TRIANGLES &&
        shape.geometry->elements > 0) {
        Affine placement = shape_placement(fields, &shape);
        Vec3 stretch;
        double drawn = unfold(search, record, state, &placement, &stretch);
        if (fields->type == &TYPE_TEXT || deformation_is_present(fields) || record_inline(record)) {
            search->surfaces.other_triangles += drawn * (double)shape.geometry->elements;
        } else {
            Surface *surface = surface_for(&search->surfaces, record_node(record), &shape);
            surface->drawn += drawn;
            for (int i = 0; i < 3; i++) {
                surface->stretch.at[i] =
                    lesser(LIMIT_MAGNITUDE, greater(surface->stretch.at[i], stretch.at[i]));
            }
        }
    }
    resource_release(shape.geometry);
    state_release(state);
}

Surfaces surfaces_below(Scene *scene, const Node *top) {
    g_autoptr(Flat) flat = flat_open(scene, top->id);
    g_autoptr(GHashTable) multiplicities = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    flat_advance(flat, moment_now());
    const Record *first = flat_top(flat);
    Search search = {{.distinct = g_hash_table_new(hash_surface, surfaces_equal),
                      .of_node = g_hash_table_new(NULL, NULL),
                      .own = local_transform(node_shown_fields(top))},
                     scene,
                     .multiplicities = multiplicities};
    if (!affine_invert(&search.surfaces.own, &search.to_top)) {
        search.to_top = AFFINE_IDENTITY;
    }
    for (const Record *record = first; record; record = record_walk(record, first)) {
        if (record->fields->type->shape) {
            add_shape(&search, record);
        }
    }
    if (flat_snapshot(flat)->root) {
        list_push(&search.surfaces.drawn, volume_retain(flat_snapshot(flat)->root));
    }
    return search.surfaces;
}

void surfaces_clear(Surfaces *surfaces) {
    LIST_EACH (surface, &surfaces->all) {
        resource_release((*surface)->geometry);
        resource_release((*surface)->groups);
        g_free(*surface);
    }
    list_free(&surfaces->all);
    g_clear_pointer(&surfaces->distinct, g_hash_table_unref);
    g_clear_pointer(&surfaces->of_node, g_hash_table_unref);
    drawn_free(&surfaces->drawn);
}
