#include "query/reduction.h"

#include "geometry/dress.h"

// What is hidden comes down to the same error as the rest, but spends none of the triangles.
static const double HIDDEN_WEIGHT = 1e-9;

typedef struct {
    const Surfaces *surfaces;
    const Goals *goals;
    const atomic_bool *abandoned;
    Welded **welded;
    Claim *claims;
    size_t *allowed; // in rows, as the results are
    Reduced *results;
} Work;

static void prepare(void *data, size_t index) {
    Work *work = data;
    const Surface *surface = work->surfaces->all.items[index];
    const Geometry *geometry = surface->geometry;
    Claim *claim = &work->claims[index];
    *claim =
        (Claim){.weight = greater(surface->drawn, HIDDEN_WEIGHT), .triangles = geometry->elements};
    if (*work->abandoned) {
        return;
    }
    g_autofree uint32_t *groups = g_new(uint32_t, array_count(surface->groups));
    for (size_t face = 0; face < array_count(surface->groups); face++) {
        groups[face] = (uint32_t)array_at(surface->groups, face);
    }
    work->welded[index] = welded_new(&geometry->mesh, groups, surface->stretch);
    if (work->surfaces->all.count == 1) {
        // With no rival, the cost does not matter.
        list_push(&claim->costs, (Cost){0});
    } else if (!work->goals->by_error) {
        claim->costs = simplify_costs(work->welded[index]);
    }
}

static void append(GString *bytes, Reduced *reduced, size_t field, NumberType type,
                   const void *numbers, size_t count) {
    reduced->slices[field - NODE_OWN] = (Slice){NULL, type, bytes->len, count};
    g_string_append_len(bytes, numbers, (gssize)(count * number_size(type)));
}

// Bytes come last, so that the rest is aligned.
static void pack(Dressed *mesh, const Array *groups, Reduced *reduced) {
    for (size_t i = 0; groups && i < mesh->faces.count; i++) {
        mesh->faces.items[i] = (uint32_t)array_at(groups, mesh->faces.items[i]);
    }
    g_autoptr(GString) bytes = g_string_new(NULL);
    append(bytes, reduced, MESH_INDICES, NUMBER_U32, mesh->indices.items, mesh->indices.count);
    append(bytes, reduced, MESH_POSITIONS, NUMBER_F32, mesh->positions.items,
           mesh->positions.count);
    append(bytes, reduced, MESH_NORMALS, NUMBER_F32, mesh->normals.items, mesh->normals.count);
    append(bytes, reduced, MESH_UVS, NUMBER_F32, mesh->uvs.items, mesh->uvs.count);
    append(bytes, reduced, MESH_UVS2, NUMBER_F32, mesh->uvs2.items, mesh->uvs2.count);
    append(bytes, reduced, MESH_FACE_MATERIALS, NUMBER_U32, mesh->faces.items,
           groups ? mesh->faces.count : 0);
    append(bytes, reduced, MESH_COLORS, NUMBER_U8, mesh->colors.items, mesh->colors.count);
    append(bytes, reduced, MESH_OPACITIES, NUMBER_U8, mesh->opacities.items, mesh->opacities.count);
    append(bytes, reduced, MESH_FACE_COLORS, NUMBER_U8, mesh->face_colors.items,
           mesh->face_colors.count);
    reduced->content = asset_inspect(bytes->str, bytes->len);
}

static void reduce(void *data, size_t index) {
    Work *work = data;
    const Goals *goals = work->goals;
    const Surface *surface = work->surfaces->all.items[index / goals->count];
    const Welded *welded = work->welded[surface->number];
    if (*work->abandoned) {
        return;
    }
    Coarse coarse = goals->by_error
                        ? simplify_to_error(welded, goals->amounts[index % goals->count])
                        : simplify_to_count(welded, work->allowed[index]);
    if (coarse.count > 0) {
        Dressed dressed = dress(welded, &coarse);
        work->results[index] = (Reduced){coarse.count, coarse.error};
        pack(&dressed, surface->groups, &work->results[index]);
        dressed_clear(&dressed);
    }
    coarse_clear(&coarse);
}

Reduced *surfaces_reduce(const Surfaces *surfaces, const Goals *goals, Pool *pool, Lane lane,
                         const atomic_bool *abandoned) {
    size_t count = surfaces->all.count, levels = goals->count;
    g_autofree Welded **welded = g_new0(Welded *, count);
    g_autofree Claim *claims = g_new0(Claim, count);
    g_autofree size_t *allowed = g_new0(size_t, count * levels);
    Work work = {
        surfaces, goals, abandoned, welded, claims, allowed, g_new0(Reduced, count * levels)};
    pool_for_each(pool, lane, count, prepare, &work);
    for (size_t level = 0; !goals->by_error && level < levels; level++) {
        simplify_share_out(claims, count, goals->amounts[level]);
        for (size_t i = 0; i < count; i++) {
            allowed[i * levels + level] = claims[i].allowed;
        }
    }
    pool_for_each(pool, lane, count * levels, reduce, &work);
    for (size_t i = 0; i < count; i++) {
        welded_free(welded[i]);
        list_free(&claims[i].costs);
    }
    return work.results;
}
