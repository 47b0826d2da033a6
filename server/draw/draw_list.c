#include "draw/draw_list.h"

#include <string.h>

#include "base/sort.h"
#include "draw/lighting.h"

// Items with equal keys share a DrawState. It has no padding, since it is compared as bytes.
typedef struct {
    const LightScope *lights;
    uint64_t placement; // of the entries that carry some of those lights, else 0
    const Material *material;
    uint8_t topology, vertex_format, cull, alpha_mode;
    uint8_t mirrored, on_top;
    uint16_t layers;
    uint32_t cut, cap;
} StateKey;

typedef struct {
    StateKey key;
    DrawState state;
    uint64_t lighting_order;
    uint64_t rank; // among the list's states
} State;

// An item in view.
typedef struct {
    Instance instance;
    float depth;    // of its centre
    bool is_sequel; // a further cluster of the last entry's instance
    const State *state;
    Geometry *geometry;
    Piece piece;
    float pixels;
} Entry;

struct ListBuilder {
    const Snapshot *snapshot;
    DrawList list;
    Purpose purpose;
    GHashTable *states;    // a set that owns them
    GHashTable *lightings; // a set of the first State that had each
    const State *latest;
    LIST(Entry) entries;
    LIST(SortEntry) order;
};

static guint hash_lighting(const void *state) {
    const StateKey *key = state;
    return (guint)((uintptr_t)key->lights / 16 + key->placement);
}

static gboolean same_lighting(const void *a, const void *b) {
    return memcmp(a, b, offsetof(StateKey, material)) == 0;
}

static guint hash_state(const void *state) {
    const StateKey *key = state;
    return (guint)(key->material->order + hash_lighting(state) + key->mirrored);
}

static gboolean same_state(const void *a, const void *b) {
    return memcmp(a, b, sizeof(StateKey)) == 0;
}

static void find_lighting(ListBuilder *builder, State *state, const Affine *frames) {
    const State *earlier = g_hash_table_lookup(builder->lightings, state);
    if (earlier) {
        state->state.lighting = earlier->state.lighting;
        state->lighting_order = earlier->lighting_order;
        return;
    }
    DrawList *list = &builder->list;
    state->state.lighting = (uint32_t)list->lightings.count;
    list_push(&list->lightings, lighting_new(builder->snapshot, state->key.lights, frames,
                                             &list->camera, &state->lighting_order));
    state->lighting_order += state->key.placement;
    g_hash_table_add(builder->lightings, state);
}

static const State *add_state(ListBuilder *builder, const StateKey *key, const Affine *frames) {
    State *state = g_new0(State, 1);
    const Appearance *appearance = &key->material->appearance;
    state->key = *key;
    state->state = (DrawState){
        .material = key->material,
        .topology = key->topology,
        .vertex_format = key->vertex_format,
        .cull = key->cull,
        .alpha_mode = key->alpha_mode,
        .cut = key->cut,
        .cap = key->cap,
        .mirrored = key->mirrored,
        .two_layers = key->topology == TOPOLOGY_TRIANGLES && key->alpha_mode == ALPHA_BLEND &&
                      key->cull == CULL_NONE,
        .on_top = key->on_top,
        .layers = (Layers)key->layers,
        .alpha_cutoff = appearance->alpha_mode == ALPHA_MASK ? (float)appearance->alpha_cutoff
                                                             : builder->purpose.least_alpha,
    };
    find_lighting(builder, state, frames);
    g_hash_table_add(builder->states, state);
    return state;
}

static uint64_t placement_of(const Placed *placed) {
    const LightScope *lights = placed->item->lights;
    uint64_t placement = 0;
    for (uint32_t i = 0; lights && i < lights->nesting; i++) {
        placement =
            (placement + (uint64_t)placed->trail.entries[i] + 1) * UINT64_C(0x9E3779B97F4A7C15);
    }
    return placement;
}

static bool is_beyond_near_plane(const Camera *camera, const Box *box) {
    double center = -camera_point(camera, box_center(box)).z;
    return center - vec3_dot(box_size(box), vec3_abs(camera->pose.axes[2])) / 2 > camera->near;
}

// Meshes are two-sided by default, and most are closed, so half their faces would be drawn in vain.
static Cull cull_of(const ListBuilder *builder, const Placed *placed) {
    const Camera *camera = &builder->list.camera;
    const Item *item = placed->item;
    // A lamp still shines out of a closed shape that stands for its bulb.
    Box eye = {camera->pose.origin, camera->pose.origin};
    bool casts_shadow = builder->purpose.eye && !box_contains(&placed->bounds, &eye);
    Cull cull = casts_shadow ? CULL_NONE : placed_cull(placed);
    return cull == CULL_NONE && item->alpha_mode == ALPHA_OPAQUE && !placed->cut.planes &&
                   !placed->cut.cap && is_beyond_near_plane(camera, &placed->bounds) &&
                   geometry_is_solid(item->geometry)
               ? CULL_BACK
               : cull;
}

static const State *find_state(ListBuilder *builder, const Placed *placed, Layers layers) {
    const Item *item = placed->item;
    const Mesh *mesh = &item->geometry->mesh;
    bool faces = mesh->topology == TOPOLOGY_TRIANGLES;
    bool lit = faces && layers & WITH_COLOR && item->material->appearance.shading != SHADING_UNLIT;
    const StateKey key = {
        .material = item->material,
        .lights = lit ? item->lights : NULL,
        .placement = lit ? placement_of(placed) : 0,
        .topology = mesh->topology,
        .vertex_format = vertex_format_of(mesh),
        .cull = faces ? cull_of(builder, placed) : CULL_NONE,
        .alpha_mode = item->alpha_mode == ALPHA_BLEND && !(layers & WITH_COLOR) ? ALPHA_MASK
                                                                                : item->alpha_mode,
        .mirrored = faces && affine_determinant(&placed->world) < 0,
        .on_top = item->on_top,
        .layers = layers,
        .cut = placed->cut.planes,
        .cap = placed->cut.cap,
    };
    // Neighbours in the tree mostly look alike.
    if (!builder->latest || !same_state(builder->latest, &key)) {
        const State *known = g_hash_table_lookup(builder->states, &key);
        builder->latest = known ? known : add_state(builder, &key, placed->frames);
    }
    return builder->latest;
}

static float to_float(double value) {
    return (float)lesser(greater(value, -FLT_MAX), FLT_MAX);
}

// An upper bound, near the product of the two longest axes, and never zero.
static double largest_cofactor(const Affine *world) {
    const Vec3 *axes = world->axes;
    double x = vec3_dot(axes[0], axes[0]), y = vec3_dot(axes[1], axes[1]);
    double z = vec3_dot(axes[2], axes[2]);
    return sqrt(x * y + y * z + z * x + DBL_MIN);
}

// The eye is subtracted in doubles, so what is near it is exact however far off the origin lies.
static Instance instance_of(const Placed *placed, const Camera *camera, bool mirrored) {
    Instance instance = {0};
    for (int column = 0; column < 4; column++) {
        Vec3 seen = column < 3 ? camera_direction(camera, placed->world.axes[column])
                               : camera_point(camera, placed->world.origin);
        for (int row = 0; row < 3; row++) {
            instance.rows[row][column] = to_float(seen.at[row]);
        }
    }
    memcpy(instance.color, placed->color, sizeof instance.color);
    instance.normal_scale = to_float((mirrored ? -1 : 1) / largest_cofactor(&placed->world));
    return instance;
}

// An integer that sorts as the float does.
static uint64_t ordered_bits(float value) {
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits >> 31 ? ~bits : bits | 1U << 31;
}

// Decides between items whose major keys are equal.
static uint64_t minor_key(const Placed *placed, const State *state, float depth) {
    // Of blended shapes with one centre, the inner goes first.
    float measure = state->key.alpha_mode == ALPHA_BLEND
                        ? to_float(vec3_length(box_size(&placed->bounds)))
                        : depth;
    return ordered_bits(measure) >> 16 << 32 | placed_hash(placed->item, &placed->trail) >> 32;
}

static uint64_t major_key(const DrawList *list, const Entry *entry) {
    uint64_t layer = (uint64_t)entry->state->key.on_top << 63;
    if (entry->state->key.alpha_mode == ALPHA_BLEND) {
        return layer | UINT64_C(1) << 62 | ordered_bits(-entry->depth);
    }
    // The data of blended shapes follow all colours, since they hide what is behind them.
    layer |= entry->state->key.layers != list->layers ? UINT64_C(3) << 61 : 0;
    // A quarter of an octave of depth: coarse enough for the instances of a mesh to stay together.
    uint64_t band = ordered_bits(entry->depth) >> 21;
    uint64_t piece = (entry->piece.page << 18 ^ entry->piece.first_index) % (1 << 29);
    return layer | entry->state->rank << 40 | band << 29 | (entry->geometry->order >> 35 ^ piece);
}

static float covered_pixels(const DrawList *list, const Box *bounds, float depth) {
    Vec3 size = box_size(bounds);
    const Camera *camera = &list->camera;
    double pixel_area =
        (camera->orthographic ? 1 : (double)depth * depth) / (camera->fx * camera->fy);
    double mean_side = (size.x * size.y + size.y * size.z + size.z * size.x) / 3;
    return (float)lesser((double)region_area(list->region), mean_side / pixel_area);
}

static void add_entry(ListBuilder *builder, const Placed *placed, const Cluster *cluster,
                      Layers layers) {
    const Camera *camera = &builder->list.camera;
    Geometry *geometry = placed->item->geometry;
    const State *state = find_state(builder, placed, layers);
    Piece piece =
        cluster ? cluster->piece
                : (Piece){DETAIL_NONE, 0, (uint32_t)(geometry->elements * geometry->mesh.topology)};
    // A blended shape keeps its place in the order whatever its detail.
    Box bounds = piece.page != DETAIL_NONE && state->key.alpha_mode != ALPHA_BLEND
                     ? box_transform(&cluster->bounds, &placed->world)
                     : placed->bounds;
    float depth = to_float(-camera_point(camera, box_center(&bounds)).z);
    Instance instance = instance_of(placed, camera, state->state.mirrored);
    // As for a pick, a shape is there however faint it is as a whole.
    if (placed->item->alpha_mode != state->key.alpha_mode && !builder->purpose.solids_only) {
        instance.color[3] = 1;
    }
    Identities *identities = layers & WITH_ID ? builder->purpose.identities : NULL;
    if (identities) {
        list_push(identities, (Identity){placed->item, placed->trail});
    }
    instance.id = identities ? (uint32_t)identities->count : 1;
    uint64_t key = minor_key(placed, state, depth);
    bool is_sequel = state->state.two_layers && cluster && builder->order.count > 0 &&
                     list_last(&builder->order)->key == key;
    list_push(&builder->order, (SortEntry){key, builder->entries.count});
    list_push(&builder->entries, (Entry){instance, depth, is_sequel, state, geometry, piece,
                                         covered_pixels(&builder->list, &bounds, depth)});
}

void list_builder_add(ListBuilder *builder, const Placed *placed, const Cluster *cluster) {
    Layers layers = builder->list.layers;
    if (placed->item->alpha_mode == ALPHA_BLEND && layers & WITH_COLOR && layers != WITH_COLOR) {
        add_entry(builder, placed, cluster, WITH_COLOR);
        layers &= ~WITH_COLOR;
    }
    add_entry(builder, placed, cluster, layers);
}

// Masks and strokes follow the solid faces, which then hide some of their costlier pixels.
static int compare_states(const void *first, const void *second) {
    uint64_t keys[2][4];
    for (int i = 0; i < 2; i++) {
        const State *state = *(const State *const *)(i == 0 ? first : second);
        const StateKey *key = &state->key;
        keys[i][0] = (uint64_t)key->on_top << 16 |
                     (uint64_t)(TOPOLOGY_TRIANGLES - key->topology) << 8 | key->alpha_mode;
        keys[i][1] = key->material->order;
        keys[i][2] = state->lighting_order;
        keys[i][3] = (uint64_t)key->layers << 24 | (uint64_t)key->vertex_format << 16 |
                     (uint64_t)key->cull << 8 | key->mirrored;
        keys[i][3] |= (uint64_t)key->cap << 56 | (uint64_t)key->cut << 48;
    }
    for (int i = 0; i < 4; i++) {
        if (keys[0][i] != keys[1][i]) {
            return keys[0][i] < keys[1][i] ? -1 : 1;
        }
    }
    return 0;
}

static void rank_states(ListBuilder *builder) {
    guint count = 0;
    g_autofree State **states = (State **)g_hash_table_get_keys_as_array(builder->states, &count);
    qsort(states, count, sizeof *states, compare_states);
    // States differ and yet compare equal where a scope adds only lights that are off.
    for (guint i = 1; i < count; i++) {
        states[i]->rank = states[i - 1]->rank + (compare_states(&states[i - 1], &states[i]) != 0);
    }
}

static bool draws_the_same(const DrawCommand *command, const Entry *entry) {
    return command->geometry == entry->geometry && command->piece.page == entry->piece.page &&
           command->piece.first_index == entry->piece.first_index;
}

static void emit(DrawList *list, const Entry *entry, int side, bool new_batch) {
    const DrawState *state = &entry->state->state;
    if (new_batch) {
        bool was_on_top = list->batches.count > 0 && list_last(&list->batches)->state.on_top;
        list_push(&list->batches,
                  (Batch){*state, list->commands.count, 0, state->on_top && !was_on_top});
    }
    if (new_batch || !draws_the_same(list_last(&list->commands), entry)) {
        list_push(&list->commands,
                  (DrawCommand){entry->geometry, entry->piece, (uint32_t)list->instances.count});
        list_last(&list->batches)->command_count++;
    }
    list_push(&list->instances, entry->instance);
    list_last(&list->instances)->side = (float)side;
    list_last(&list->commands)->instance_count++;
    list_last(&list->commands)->pixels += entry->pixels;
    list->triangles += state->topology == TOPOLOGY_TRIANGLES ? entry->piece.index_count / 3 : 0;
    list->points += state->topology == TOPOLOGY_POINTS ? entry->piece.index_count : 0;
}

// The far side of every cluster of a see-through shape comes before the near side of any.
static void emit_in_order(DrawList *list, const Entry *entries, const SortEntry *order,
                          size_t count) {
    const State *previous = NULL;
    for (size_t first = 0, end = 0; first < count; first = end) {
        const State *state = entries[order[first].index].state;
        do {
            end++;
        } while (end < count && entries[order[end].index].is_sequel);
        for (int side = state->state.two_layers ? -1 : 1; side <= 1; side += 2) {
            for (size_t i = first; i < end; i++) {
                const Entry *entry = &entries[order[i].index];
                emit(list, entry, side, !previous || entry->state->rank != previous->rank);
                previous = entry->state;
            }
        }
    }
}

ListBuilder *list_builder_new(const Snapshot *snapshot, const Camera *camera, Region tile,
                              Region region, const Purpose *purpose) {
    ListBuilder builder = {
        snapshot,
        {
            .camera = *camera,
            .tile = tile,
            .region = region,
            .section = snapshot_section(snapshot),
            .studio = snapshot->studio,
            .layers = purpose->layers,
            .surroundings =
                purpose->layers & WITH_COLOR ? snapshot->surroundings : (Surroundings){0},
            .front = lighting_front(snapshot, camera),
            .up = camera_direction(camera, snapshot->up),
            .exposure = snapshot->exposure,
        },
        *purpose,
        g_hash_table_new_full(hash_state, same_state, g_free, NULL),
        g_hash_table_new(hash_lighting, same_lighting),
    };
    return g_memdup2(&builder, sizeof builder);
}

DrawList list_builder_finish(ListBuilder *builder) {
    DrawList list = builder->list;
    rank_states(builder);
    sort_by_key(builder->order.items, builder->order.count);
    LIST_EACH (place, &builder->order) {
        place->key = major_key(&list, &builder->entries.items[place->index]);
    }
    sort_by_key(builder->order.items, builder->order.count);

    list_reserve(&list.instances, builder->entries.count);
    emit_in_order(&list, builder->entries.items, builder->order.items, builder->order.count);
    list_free(&builder->entries);
    list_free(&builder->order);
    g_hash_table_unref(builder->lightings);
    g_hash_table_unref(builder->states);
    g_free(builder);
    return list;
}

void draw_list_clear(DrawList *list) {
    LIST_EACH (lighting, &list->lightings) {
        list_free(&lighting->lights);
    }
    list_free(&list->lightings);
    list_free(&list->batches);
    list_free(&list->commands);
    list_free(&list->instances);
}
