#include "geometry/detail.h"

#include <string.h>

#include "geometry/bunches.h"
#include "geometry/coarsen.h"

enum { FEWEST_TRIANGLES = 48, FEWEST_POINTS = 20000, COARSEST_TRIANGLES = 8, COARSEST_POINTS = 16 };
enum { CLUSTER_TRIANGLES = 1024, CLUSTER_POINTS = 2048, CLUSTERS_A_GROUP = 8 };
enum { PAGE_BYTES = 1 << 20 };
// Groups grow where their borders stand in the way, but not so far that one takes long.
enum { MOST_CLUSTERS_A_GROUP = 128 };

// The share of the elements that a step aims to keep, and above which it is not worth taking. The
// last steps are finer, since small meshes are many and have no others.
#define GROUP_SHARE 0.4
#define LAST_SHARE 0.7
#define FUTILE_SHARE 0.85

// A cluster that is in no group yet.
typedef struct {
    Cluster cluster;
    PackedMesh *patch; // NULL for the whole original
} Loose;

typedef LIST(Loose) Looses;

typedef struct {
    const DetailOrder *order;
    Layout layout;
    Box room; // the original's bounds
    Detail *detail;
    LIST(PackedMesh *) patches; // of the detail's clusters
    Looses loose;
} Builder;

bool detail_pays(Topology topology, size_t elements) {
    return topology == TOPOLOGY_TRIANGLES
               ? elements >= FEWEST_TRIANGLES
               : topology == TOPOLOGY_POINTS && elements >= FEWEST_POINTS;
}

static bool is_wanted(const Builder *builder) {
    return builder->order->is_wanted(builder->order->data);
}

static size_t cluster_size(Layout layout) {
    return layout.topology == TOPOLOGY_POINTS ? CLUSTER_POINTS : CLUSTER_TRIANGLES;
}

static Loose loose_new(const PackedMesh *source, Layout layout, const uint32_t *indices,
                       size_t count) {
    PackedMesh *patch = patch_new(source, layout, indices, count);
    return (Loose){
        {{DETAIL_NONE, 0, (uint32_t)count}, DETAIL_NONE, false, patch_bounds(patch, layout)},
        patch};
}

// Cutting elements into clusters

typedef struct {
    const Builder *builder;
    const PackedMesh *source;
    Member *members;
    Bunches bunches;
    Looses clusters;
} Cutting;

static void cut_one(void *data, size_t index) {
    Cutting *cutting = data;
    Layout layout = cutting->builder->layout;
    size_t first = cutting->bunches.items[index], end = cutting->bunches.items[index + 1];
    size_t corners = layout.topology;
    g_autofree uint32_t *indices = g_new(uint32_t, (end - first) * corners);
    for (size_t i = first; i < end; i++) {
        memcpy(indices + (i - first) * corners,
               cutting->source->indices + cutting->members[i].index * corners,
               corners * sizeof *indices);
    }
    cutting->clusters.items[index] =
        loose_new(cutting->source, layout, indices, (end - first) * corners);
}

static Looses cut(const Builder *builder, const PackedMesh *source) {
    size_t corners = builder->layout.topology, count = source->index_count / corners;
    size_t stride = vertex_size(builder->layout.format);
    g_autofree Member *members = g_new0(Member, count);
    for (size_t corner = 0; corner < source->index_count; corner++) {
        Member *member = &members[corner / corners];
        member->index = (uint32_t)(corner / corners);
        for (int axis = 0; axis < 3; axis++) {
            member->at[axis] += patch_vertex(source, stride, source->indices[corner])[axis] / 4;
        }
    }
    Cutting cutting = {builder, source, members,
                       bunches_form(members, count, cluster_size(builder->layout))};
    cutting.clusters.count = cutting.bunches.count - 1;
    list_reserve(&cutting.clusters, cutting.clusters.count);
    pool_for_each(builder->order->pool, builder->order->lane, cutting.clusters.count, cut_one,
                  &cutting);
    list_free(&cutting.bunches);
    return cutting.clusters;
}

// Groups

static PackedMesh *make_room(size_t vertices, size_t indices, Layout layout) {
    PackedMesh room = {.vertices = g_malloc_n(vertices, vertex_size(layout.format)),
                       .indices = g_new(uint32_t, indices)};
    return g_memdup2(&room, sizeof room);
}

static size_t vertices_in(const Loose *members, size_t count) {
    size_t vertices = 0;
    for (size_t i = 0; i < count; i++) {
        vertices += members[i].patch->vertex_count;
    }
    return vertices;
}

static PackedMesh *join(const Loose *members, size_t count, Layout layout) {
    size_t indices = 0;
    for (size_t i = 0; i < count; i++) {
        indices += members[i].patch->index_count;
    }
    PackedMesh *joined = make_room(vertices_in(members, count), indices, layout);
    for (size_t i = 0; i < count; i++) {
        patch_append(joined, members[i].patch, layout);
    }
    if (layout.topology == TOPOLOGY_TRIANGLES) {
        patch_weld(joined, layout);
    }
    return joined;
}

static Stray greater_stray(Stray a, Stray b) {
    return (Stray){greater(a.plain, b.plain), greater(a.textured, b.textured)};
}

static Stray inherited_stray(const Builder *builder, const Loose *members, size_t count) {
    Stray stray = {0};
    for (size_t i = 0; i < count; i++) {
        uint32_t source = members[i].cluster.source;
        stray = source == DETAIL_NONE
                    ? stray
                    : greater_stray(stray, builder->detail->groups.items[source].stray);
    }
    return stray;
}

// The worst places of two steps seldom coincide, so they add as independent errors do.
static Stray add_strays(Stray a, Stray b) {
    return (Stray){hypot(a.plain, b.plain), hypot(a.textured, b.textured)};
}

// Takes over the members' patches, and makes `made` the new group's offspring.
static void add_group(Builder *builder, const Loose *members, size_t count, Stray stray,
                      const Looses *made) {
    Detail *detail = builder->detail;
    ClusterGroup group = {(uint32_t)detail->clusters.count, (uint32_t)count,
                          greater_stray(stray, inherited_stray(builder, members, count)),
                          BOX_EMPTY};
    for (size_t i = 0; i < count; i++) {
        const Cluster *cluster = &members[i].cluster;
        box_add_box(&group.bounds, &cluster->bounds);
        if (cluster->source != DETAIL_NONE) {
            box_add_box(&group.bounds, &detail->groups.items[cluster->source].bounds);
        }
        list_push(&detail->clusters, *cluster);
        list_push(&builder->patches, members[i].patch);
    }
    LIST_EACH (loose, made) {
        loose->cluster.source = (uint32_t)detail->groups.count;
        loose->cluster.is_first = loose == made->items;
        list_push(&builder->loose, *loose);
    }
    list_push(&detail->groups, group);
}

// One round of simplifying groups

typedef struct {
    const Loose *members;
    size_t count;
    Looses made; // none if it was futile
    Stray stray;
} Attempt;

typedef struct {
    const Builder *builder;
    Attempt *attempts;
    Owners owners;
} Round;

static void claim_positions(void *data, size_t index) {
    Round *round = data;
    const Attempt *attempt = &round->attempts[index];
    size_t stride = vertex_size(round->builder->layout.format);
    for (const Loose *loose = attempt->members; loose < attempt->members + attempt->count;
         loose++) {
        for (size_t i = 0; i < loose->patch->vertex_count; i++) {
            owners_add(&round->owners, vec3_from_floats(patch_vertex(loose->patch, stride, i)),
                       index);
        }
    }
}

static void attempt_group(void *data, size_t index) {
    const Round *round = data;
    const Builder *builder = round->builder;
    Attempt *attempt = &round->attempts[index];
    if (!is_wanted(builder)) {
        return;
    }
    Layout layout = builder->layout;
    PackedMesh *joined = join(attempt->members, attempt->count, layout);
    double corners = (double)joined->index_count;
    Coarsener *coarsener = coarsener_new(joined, layout, &round->owners);
    Coarsened coarse = coarsener_step(
        coarsener, (size_t)(corners * GROUP_SHARE / layout.topology) + 1, &builder->room);
    if (coarse.mesh->index_count > 0 && (double)coarse.mesh->index_count < corners * FUTILE_SHARE) {
        attempt->made = cut(builder, coarse.mesh);
        attempt->stray =
            add_strays(coarse.stray, inherited_stray(builder, attempt->members, attempt->count));
    }
    packed_mesh_free(coarse.mesh);
    coarsener_free(coarsener);
    packed_mesh_free(joined);
}

// Each round sees the clusters from another side, so that its borders are not those of the last.
static Bunches gather_neighbours(Looses *loose, size_t most, int round) {
    double turn[4];
    quaternion_from_euler(VEC3(37 * round, 61 * round, 23 * round), turn);
    Affine frame = affine_compose(VEC3(0, 0, 0), turn, VEC3(0.5, 0.5, 0.5));
    g_autofree Member *members = g_new(Member, loose->count);
    for (uint32_t i = 0; i < loose->count; i++) {
        Vec3 at = affine_point(&frame, box_center(&loose->items[i].cluster.bounds));
        members[i] = (Member){{(float)at.x, (float)at.y, (float)at.z}, i};
    }
    Bunches bunches = bunches_form(members, loose->count, most);
    g_autofree Loose *before = g_memdup2(loose->items, loose->count * sizeof(Loose));
    for (size_t i = 0; i < loose->count; i++) {
        loose->items[i] = before[members[i].index];
    }
    return bunches;
}

static void run_round(Builder *builder, size_t clusters_a_group, int number) {
    Looses before = builder->loose;
    builder->loose = (Looses){0};
    Bunches bunches = gather_neighbours(&before, clusters_a_group, number);
    size_t count = bunches.count - 1;
    g_autofree Attempt *attempts = g_new(Attempt, count);
    for (size_t i = 0; i < count; i++) {
        attempts[i] =
            (Attempt){before.items + bunches.items[i], bunches.items[i + 1] - bunches.items[i]};
    }
    Round round = {builder, attempts};
    if (builder->layout.topology == TOPOLOGY_TRIANGLES) {
        round.owners = owners_new(vertices_in(before.items, before.count));
        pool_for_each(builder->order->pool, builder->order->lane, count, claim_positions, &round);
    }
    pool_for_each(builder->order->pool, builder->order->lane, count, attempt_group, &round);
    owners_clear(&round.owners);
    for (Attempt *attempt = attempts; attempt < attempts + count; attempt++) {
        if (attempt->made.count > 0) {
            add_group(builder, attempt->members, attempt->count, attempt->stray, &attempt->made);
        }
        for (size_t i = 0; attempt->made.count == 0 && i < attempt->count; i++) {
            list_push(&builder->loose, attempt->members[i]);
        }
        list_free(&attempt->made);
    }
    list_free(&bunches);
    list_free(&before);
}

// Whether what is left fits one group.
static bool run_rounds(Builder *builder) {
    size_t most = CLUSTERS_A_GROUP;
    for (int number = 0; builder->loose.count > most; number++) {
        if (most > MOST_CLUSTERS_A_GROUP || !is_wanted(builder)) {
            return false;
        }
        size_t before = builder->loose.count;
        run_round(builder, most, number);
        most *= (double)builder->loose.count > (double)before * FUTILE_SHARE ? 4 : 1;
    }
    return most <= MOST_CLUSTERS_A_GROUP;
}

// With no neighbours left, each step is one cluster.
static void take_last_steps(Builder *builder, PackedMesh *whole) {
    Layout layout = builder->layout;
    size_t fewest = layout.topology == TOPOLOGY_POINTS ? COARSEST_POINTS : COARSEST_TRIANGLES;
    size_t elements = whole->index_count / layout.topology;
    Stray inherited = inherited_stray(builder, builder->loose.items, builder->loose.count);
    Coarsener *coarsener = coarsener_new(whole, layout, NULL);
    for (size_t aim = elements, before = 0; (aim = (size_t)((double)aim * LAST_SHARE)) >= fewest;) {
        Coarsened coarse = coarsener_step(coarsener, aim, &builder->room);
        size_t kept = coarse.mesh->index_count / layout.topology;
        bool pays = kept > 0 && (double)kept < (double)elements * FUTILE_SHARE;
        if (pays) {
            Looses members = builder->loose;
            builder->loose = (Looses){0};
            Loose made =
                loose_new(coarse.mesh, layout, coarse.mesh->indices, coarse.mesh->index_count);
            add_group(builder, members.items, members.count, add_strays(coarse.stray, inherited),
                      &(Looses){&made, 1});
            list_free(&members);
            elements = kept;
        }
        packed_mesh_free(coarse.mesh);
        if (kept == before || kept == 0 || !is_wanted(builder)) {
            break;
        }
        before = kept;
    }
    coarsener_free(coarsener);
}

static void find_bounds(Builder *builder, const PackedMesh *original) {
    size_t stride = vertex_size(builder->layout.format);
    for (size_t i = 0; i < original->index_count; i++) {
        box_add_point(&builder->room,
                      vec3_from_floats(patch_vertex(original, stride, original->indices[i])));
    }
    Detail *detail = builder->detail;
    detail->center = box_center(&builder->room);
    double most = 0;
    for (size_t i = 0; i < original->index_count; i++) {
        Vec3 offset = vec3_sub(
            vec3_from_floats(patch_vertex(original, stride, original->indices[i])), detail->center);
        most = greater(most, vec3_dot(offset, offset));
    }
    detail->radius = sqrt(most);
}

// Takes the patches from `first` until it is full, and returns the next.
static size_t add_page(Builder *builder, size_t first) {
    Detail *detail = builder->detail;
    PackedMesh **patches = builder->patches.items;
    size_t stride = vertex_size(builder->layout.format), vertices = 0, indices = 0, end = first;
    for (; end < builder->patches.count &&
           vertices * stride + indices * sizeof(uint32_t) < PAGE_BYTES;
         end++) {
        vertices += patches[end]->vertex_count;
        indices += patches[end]->index_count;
    }
    PackedMesh *page = make_room(vertices, indices, builder->layout);
    for (size_t i = first; i < end; i++) {
        Piece *piece = &detail->clusters.items[i].piece;
        piece->page = (uint32_t)detail->pages.count;
        piece->first_index = (uint32_t)page->index_count;
        patch_append(page, patches[i], builder->layout);
        packed_mesh_free(patches[i]);
    }
    list_push(&detail->pages, page);
    detail->page_bytes += vertices * stride + indices * sizeof(uint32_t);
    return end;
}

static void assemble(Builder *builder) {
    // The whole original, if it is a cluster, is the first, and has no patch.
    for (size_t next = builder->patches.items[0] ? 0 : 1; next < builder->patches.count;) {
        next = add_page(builder, next);
    }
    list_free(&builder->patches);
}

Detail *detail_new(PackedMesh *original, const DetailOrder *order) {
    Layout layout = {order->topology, order->format};
    Builder builder = {order, layout, BOX_EMPTY, g_new0(Detail, 1)};
    find_bounds(&builder, original);
    if (original->index_count / layout.topology <= cluster_size(layout) * CLUSTERS_A_GROUP) {
        patch_weld(original, layout);
        list_push(&builder.loose, (Loose){{{DETAIL_NONE, 0, (uint32_t)original->index_count},
                                           DETAIL_NONE,
                                           false,
                                           builder.room}});
        take_last_steps(&builder, original);
        packed_mesh_free(original);
    } else {
        builder.loose = cut(&builder, original);
        packed_mesh_free(original);
        if (run_rounds(&builder)) {
            PackedMesh *whole = join(builder.loose.items, builder.loose.count, layout);
            take_last_steps(&builder, whole);
            packed_mesh_free(whole);
        }
    }
    add_group(&builder, builder.loose.items, builder.loose.count, (Stray){INFINITY, INFINITY},
              &(Looses){0});
    list_free(&builder.loose);
    assemble(&builder);
    if (!is_wanted(&builder)) {
        g_clear_pointer(&builder.detail, detail_free);
    }
    return builder.detail;
}

void detail_free(Detail *detail) {
    if (detail) {
        list_free(&detail->clusters);
        list_free(&detail->groups);
        LIST_EACH (page, &detail->pages) {
            packed_mesh_free(*page);
        }
        list_free(&detail->pages);
        g_free(detail);
    }
}

size_t detail_bytes(const Detail *detail) {
    return detail->clusters.capacity * sizeof(Cluster) +
           detail->groups.capacity * sizeof(ClusterGroup) + detail->page_bytes;
}
