#include "flat_check.h"

#include <string.h>

#include "unit.h"

#include "flat/visit.h"
#include "image/color.h"

enum { DEEPEST_BOX = 256 };

typedef struct {
    Comparison *comparison;
    size_t *seen;
    size_t parts;
    Box boxes[DEEPEST_BOX]; // those that the walk is inside
    unsigned depth;
} Checker;

static double tolerance_for(const Matrix *matrix) {
    double largest = 1;
    for (int i = 0; i < 16; i++) {
        largest = fmax(largest, fabs(matrix->at[i]));
    }
    return largest * 1e-7;
}

void assert_same_matrix(const Matrix *actual, const Matrix *expected) {
    double tolerance = tolerance_for(expected);
    for (int i = 0; i < 16; i++) {
        assert_near(actual->at[i], expected->at[i], tolerance);
    }
}

static void assert_same_text(const char *actual, const char *expected) {
    assert_string_equal(actual ? actual : "nothing", expected ? expected : "nothing");
}

static void check_place(const Checker *checker, const Placed *placed, const Matrix *world) {
    Matrix actual = matrix_from(&placed->world);
    assert_same_matrix(&actual, world);
    const Box *own = &placed->item->geometry->bounds;
    double tolerance = 10 * tolerance_for(world);
    for (int row = 0; row < 3; row++) {
        double low = world->at[12 + row], high = low;
        for (int column = 0; column < 3; column++) {
            double factor = world->at[column * 4 + row];
            low += fmin(factor * own->min.at[column], factor * own->max.at[column]);
            high += fmax(factor * own->min.at[column], factor * own->max.at[column]);
        }
        assert_near(placed->bounds.min.at[row], low, tolerance);
        assert_near(placed->bounds.max.at[row], high, tolerance);
        // Or a search that prunes by those boxes would miss it.
        for (unsigned i = 0; i < checker->depth; i++) {
            assert_true(checker->boxes[i].min.at[row] <= low + tolerance);
            assert_true(checker->boxes[i].max.at[row] >= high - tolerance);
        }
    }
}

static void check_surface(const Placed *placed, const PlainPart *part) {
    const Item *item = placed->item;
    const Mesh *mesh = &part->shape.geometry->mesh;
    Appearance appearance = part->state.appearance;
    Paint paint = appearance.paint;
    appearance.paint = (Paint){0};
    assert_memory_equal(&item->material->appearance, &appearance, sizeof appearance);

    bool coloured = appearance.textures[TEXTURE_COLOR] || mesh->colors || mesh->face_colors ||
                    part->cover.tinted;
    for (int i = 0; i < 3; i++) {
        double level = paint.color[0] != AUTOMATIC ? paint.color[i] : coloured ? 1 : 0.8;
        assert_near(placed->color[i], color_to_linear(level) * part->cover.tint[i], 1e-6);
    }
    assert_near(placed->color[3], paint.opacity, 0);
    int alpha_mode = paint.opacity < 1 ? ALPHA_BLEND : ALPHA_OPAQUE;
    int cull = part->shape.solid ? CULL_BACK : CULL_NONE;
    assert_int_equal(item->alpha_mode,
                     appearance.alpha_mode == AUTOMATIC ? alpha_mode : appearance.alpha_mode);
    assert_int_equal(item->cull, appearance.cull == AUTOMATIC ? cull : appearance.cull);

    static const Topology STYLES[] = {[DRAW_FILLED] = TOPOLOGY_TRIANGLES,
                                      [DRAW_LINES] = TOPOLOGY_LINES,
                                      [DRAW_POINTS] = TOPOLOGY_POINTS};
    Topology topology = MIN(mesh->topology, STYLES[appearance.draw]);
    assert_ptr_equal(item->geometry->whole, part->shape.geometry);
    assert_int_equal(item->geometry->mesh.topology, topology);
    assert_int_equal(item->on_top, part->shape.on_top);
    unsigned faces = part->shape.on_top ? TRAIT_ON_TOP_FACES : TRAIT_FACES;
    unsigned strokes = part->shape.on_top ? TRAIT_ON_TOP_STROKES : TRAIT_STROKES;
    if (!part->shape.on_top && item->alpha_mode == ALPHA_BLEND) {
        faces |= TRAIT_BLENDED_FACES;
        strokes |= TRAIT_BLENDED_STROKES;
    }
    assert_int_equal(item->volume.traits, topology == TOPOLOGY_TRIANGLES ? faces : strokes);
}

static void check_cover(const Item *item, const PlainPart *part) {
    assert_near(item->label, part->state.label, 0);
    assert_int_equal(item->pickable, !part->cover.unpickable);
    assert_same_text(enclosure_inline(item->enclosure), part->cover.inlined);
    const Enclosure *link = enclosure_find(item->enclosure, WITHIN_ANCHOR);
    g_autofree char *anchor =
        link ? plain_anchor(link->within.id, link->within.url, link->within.description) : NULL;
    assert_same_text(anchor, part->cover.anchor);
}

// The latest step that names it decides.
static bool shines(const Lamp *lamp, const LightScope *scope) {
    while (scope && scope->light != lamp->instance && scope->light != lamp->node) {
        scope = scope->outer;
    }
    return scope ? scope->light == lamp->instance : lamp->global;
}

static bool is_put_out(const PlainLight *light, const PlainState *state) {
    const PlainLight *out = state->put_out;
    while (out && out->node != light->node) {
        out = out->next;
    }
    return out != NULL;
}

static void check_light(const Checker *checker, const Placed *placed, const PlainLight *light) {
    const Lamp *lamp = NULL;
    LIST_EACH (each, &checker->comparison->snapshot->lamps) {
        const char *path = g_hash_table_lookup(checker->comparison->names, each->instance);
        lamp = shines(each, placed->item->lights) && strcmp(path, light->path) == 0 ? each : lamp;
    }
    if (!lamp) {
        fail_because("the light %s does not shine", light->path);
        return;
    }
    assert_true(lamp->nesting <= placed->trail.count);
    const Affine *frame = &placed->frames[lamp->nesting];
    Vec3 miss = vec3_sub(affine_point(frame, lamp->position), vec3_from(light->world.at + 12));
    assert_near(vec3_length(miss), 0, 10 * tolerance_for(&light->world));
    // One that is scaled flat has no direction.
    Vec3 back = vec3_from(light->world.at + 8);
    if (vec3_length(back) > 1e3 * tolerance_for(&light->world)) {
        Vec3 direction = vec3_unit(affine_direction(frame, lamp->direction));
        assert_near(vec3_dot(direction, vec3_unit(back)), -1, 1e-6);
    }
    assert_near(lamp->color.x, light->red, 1e-9);
    checker->seen[SEEN_LIGHT_OF_ENTRY] += lamp->nesting > 0;
}

static void check_lights(const Checker *checker, const Placed *placed, const PlainState *state) {
    size_t expected = 0, shining = 0;
    for (const PlainLight *light = checker->comparison->walk.global; light; light = light->next) {
        if (is_put_out(light, state)) {
            checker->seen[SEEN_LIGHT_PUT_OUT]++;
        } else {
            check_light(checker, placed, light);
            expected++;
        }
    }
    for (const PlainLight *light = state->joined; light; light = light->next) {
        check_light(checker, placed, light);
        expected++;
    }
    LIST_EACH (lamp, &checker->comparison->snapshot->lamps) {
        shining += shines(lamp, placed->item->lights);
    }
    assert_int_equal(shining, expected);
}

static uint64_t faces_of(const Mesh *mesh) {
    uint64_t faces = 0;
    for (size_t element = 0; element < mesh->element_count; element++) {
        faces |= UINT64_C(1) << mesh_face(mesh, element);
    }
    return faces;
}

// Takes its faces, so that nothing can match twice. NULL if there is none.
static const PlainPart *take_part(PlainParts *parts, const Mesh *mesh) {
    for (size_t i = 0; parts && i < parts->count; i++) {
        PlainPart *part = &parts->items[i];
        uint64_t faces = part->faces == UINT64_MAX ? UINT64_MAX : faces_of(mesh);
        // An edge or a corner that faces share counts for only one of them.
        if (mesh->topology == TOPOLOGY_TRIANGLES ? faces == part->faces : !(faces & ~part->faces)) {
            part->faces = 0;
            return part;
        }
    }
    return NULL;
}

static void count_sorts(size_t *seen, const Placed *placed, const PlainPart *part) {
    const Item *item = placed->item;
    seen[SEEN_PART]++;
    seen[SEEN_IN_LEVEL] += enclosure_find(item->enclosure, WITHIN_LEVEL) != NULL;
    seen[SEEN_IN_ENTRIES] += placed->trail.count > 0;
    seen[SEEN_IN_NESTED_ENTRIES] += placed->trail.count > 1;
    seen[SEEN_INLINED] += part->cover.inlined != NULL;
    seen[SEEN_ANCHORED] += part->cover.anchor != NULL;
    seen[SEEN_BILLBOARD] += part->shape.billboard;
    seen[SEEN_FURTHER_PART] += item->is_further_part;
    seen[SEEN_RESTYLED] += item->geometry->mesh.topology != part->shape.geometry->mesh.topology;
    seen[SEEN_FOGGED] += part->state.appearance.fog.mode != FOG_NONE;
    seen[SEEN_OVERRIDDEN] += part->state.overridden != 0;
    seen[SEEN_SCOPED_LIGHT] += part->state.joined != NULL;
}

static Verdict check_shape(void *data, const Placed *placed) {
    Checker *checker = data;
    const Item *item = placed->item;
    g_autoptr(GString) name =
        g_string_new(g_hash_table_lookup(checker->comparison->names, item->path));
    for (uint32_t i = 0; i < placed->trail.count; i++) {
        g_string_append_printf(name, "[%d]", placed->trail.entries[i]);
    }
    const PlainPart *part = take_part(
        g_hash_table_lookup(checker->comparison->walk.instances, name->str), &item->geometry->mesh);
    if (!part) {
        fail_because("%s should not be drawn", name->str);
        return VISIT_STOP;
    }
    check_place(checker, placed, &part->state.world);
    check_surface(placed, part);
    check_cover(item, part);
    check_lights(checker, placed, &part->state);
    count_sorts(checker->seen, placed, part);
    checker->parts++;
    return VISIT_CONTINUE;
}

static Verdict note_box(void *data, const Box *box, const Item *item G_GNUC_UNUSED,
                        unsigned *depth) {
    Checker *checker = data;
    checker->boxes[*depth] = *box;
    checker->depth = ++*depth;
    return VISIT_CONTINUE;
}

static void check_tree(const Volume *volume) {
    if (!volume || volume->is_item) {
        return;
    }
    Box tight = BOX_EMPTY;
    unsigned children = 0, traits = 0;
    for (int i = 0; i < BRANCH_WIDTH; i++) {
        const Volume *child = ((const Branch *)volume)->children[i];
        if (child) {
            children++;
            traits |= child->traits;
            box_add_box(&tight, &child->bounds);
            check_tree(child);
        }
    }
    assert_true(children >= 2);
    assert_int_equal(volume->traits, traits);
    assert_true(box_contains(&tight, &volume->bounds) && box_contains(&volume->bounds, &tight));
}

static GHashTable *name_records(const Record *top) {
    GHashTable *names = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (const Record *record = top; record; record = record_walk(record, top)) {
        const Path *path = record_path(record);
        const char *above = path->parent ? g_hash_table_lookup(names, path->parent) : "";
        char mark = path->parent && !record->link->parent ? '>' : '/';
        g_hash_table_insert(names, record_path(record),
                            g_strdup_printf("%s%c%s#%u", above, mark, path->id, path->place));
    }
    return names;
}

Comparison comparison_new(Flat *flat, PlainGraph *graph, const PlainView *view) {
    return (Comparison){snapshot_retain(flat_snapshot(flat)), name_records(flat_top(flat)),
                        plain_walk(graph, view), view->eye != NULL,
                        view->eye ? *view->eye : AFFINE_IDENTITY};
}

void comparison_check(Comparison *comparison, size_t seen[SEEN_COUNT]) {
    const Snapshot *snapshot = comparison->snapshot;
    assert_int_equal(g_hash_table_size(comparison->names), comparison->walk.records);
    assert_int_equal(snapshot->studio, comparison->walk.studio);
    check_tree(snapshot->root);

    Checker checker = {comparison, seen};
    visit_drawn(snapshot->root, &(Visitor){&checker, .bounds = note_box, .shape = check_shape,
                                           .eye = comparison->has_eye ? &comparison->eye : NULL});
    assert_int_equal(checker.parts, comparison->walk.parts);

    snapshot_release(g_steal_pointer(&comparison->snapshot));
    g_hash_table_unref(comparison->names);
    plain_walk_clear(&comparison->walk);
}
