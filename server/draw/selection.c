#include "draw/selection.h"

// How far a simplified surface may stray, in pixels; and how far apart a cloud's points may be
// left, in their own sides.
#define STRAY_PIXELS 1.0
#define POINT_SPACING 0.8
// See-through points are left so close that together they let no more than this through.
#define LEAST_SHOW_THROUGH 0.05

enum { TRAIT_ON_TOP = TRAIT_ON_TOP_FACES | TRAIT_ON_TOP_STROKES };

// Among what is taken, this stands in a cluster's place for an instance that has been counted.
#define SOME_CLUSTERS (DETAIL_NONE - 1)

typedef enum { WANT_HIDERS = 1, WANT_OVERLAYS = 2 } Wanted;

typedef struct {
    Quest *quest;
    Wanted wanted;
    unsigned traits;
} Walk;

// One instance of a mesh that has detail.
typedef struct {
    Quest *quest;
    const Placed *placed;
    const Detail *detail;
    bool textured;
    // A point's depth is its dot product with `ahead`, plus `offset`.
    Vec3 ahead;
    double offset;
    double least_depth; // of any of it
    double allowance;   // the stray that would not show, at a depth of 1
    bool is_new;
} Descent;

static bool is_overlay(const Item *item) {
    return item->on_top || item->alpha_mode == ALPHA_BLEND;
}

static bool lets_through(const Depths *depths, Footprint footprint, bool strokes,
                         const Item *item) {
    if (strokes) {
        footprint_add_stroke(&footprint, depths_camera(depths), stroke_reach(item));
    }
    return depths_let_through(depths, &footprint);
}

// Takes a box in the mesh's space.
static bool may_show(const Quest *quest, const Placed *placed, const Box *box) {
    const Item *item = placed->item;
    return !quest->depths || item->on_top ||
           lets_through(quest->depths,
                        footprint_of_box(depths_camera(quest->depths), box, &placed->world),
                        item->volume.traits & TRAIT_STROKES, item);
}

// By whichever of its box and its sphere is the smaller.
static bool instance_may_show(const Quest *quest, const Placed *placed, const Detail *detail) {
    const Item *item = placed->item;
    Vec3 size = box_size(&item->geometry->bounds);
    double radius = detail ? detail->radius * largest_stretch(&placed->world) : INFINITY;
    double box_volume = fabs(size.x * size.y * size.z * affine_determinant(&placed->world));
    if (!detail || !quest->depths || item->on_top || !(4 * radius * radius * radius < box_volume)) {
        return may_show(quest, placed, &item->geometry->bounds);
    }
    Footprint footprint = footprint_of_sphere(depths_camera(quest->depths),
                                              affine_point(&placed->world, detail->center), radius);
    return lets_through(quest->depths, footprint, item->volume.traits & TRAIT_STROKES, item);
}

// Two instances have one key by a chance of one in 2^64.
static Key key_of(const Placed *placed, uint32_t cluster) {
    uint64_t address = (uintptr_t)placed->item, hash = address;
    for (uint32_t i = 0; i < placed->trail.count; i++) {
        hash = key_hash((Key){hash >> 32, (uint32_t)hash, (uint32_t)placed->trail.entries[i]});
    }
    return (Key){hash >> 32, (uint32_t)hash, cluster};
}

static bool is_taken(const Quest *quest, const Placed *placed, uint32_t cluster) {
    return quest->taken && numbering_find(quest->taken, key_of(placed, cluster)) != NUMBER_NONE;
}

static void take(Quest *quest, const Placed *placed, const Cluster *cluster, uint32_t number) {
    const Geometry *geometry = placed->item->geometry;
    quest->work += INSTANCE_WORK + (cluster ? cluster->piece.index_count / geometry->mesh.topology
                                            : geometry->elements);
    if (quest->taken) {
        numbering_add(quest->taken, key_of(placed, number));
    }
    if (quest->builder) {
        list_builder_add(quest->builder, placed, cluster);
    }
}

// Whether the clusters made from a group would stray too far. Every step here keeps the order of
// its operands, so rounding can never refine a group without those above it.
static bool needs_refining(const Descent *descent, const ClusterGroup *group) {
    double depth = descent->offset;
    for (int axis = 0; axis < 3; axis++) {
        depth += lesser(descent->ahead.at[axis] * group->bounds.min.at[axis],
                        descent->ahead.at[axis] * group->bounds.max.at[axis]);
    }
    return !((descent->textured ? group->stray.textured : group->stray.plain) <=
             descent->allowance * greater(depth, descent->least_depth));
}

static bool part_may_show(const Descent *descent, const Box *box) {
    const Placed *placed = descent->placed;
    Box bounds = box_transform(box, &placed->world);
    return frustum_reaches(descent->quest->frustum, &bounds, stroke_reach(placed->item),
                           &(unsigned){0}) &&
           !section_removes(placed->cut.section, &bounds) && may_show(descent->quest, placed, box);
}

// Several groups have clusters from one source. The one with the first of them goes down to it.
static void descend(Descent *descent, const ClusterGroup *group) {
    const Detail *detail = descent->detail;
    for (uint32_t i = group->first_cluster; i < group->first_cluster + group->cluster_count; i++) {
        const Cluster *cluster = &detail->clusters.items[i];
        const ClusterGroup *source =
            cluster->source == DETAIL_NONE ? NULL : &detail->groups.items[cluster->source];
        if (source && needs_refining(descent, source)) {
            if (cluster->is_first && part_may_show(descent, &source->bounds)) {
                descend(descent, source);
            }
        } else if (!is_taken(descent->quest, descent->placed, i) &&
                   part_may_show(descent, &cluster->bounds)) {
            take(descent->quest, descent->placed, cluster, i);
            descent->is_new = true;
        }
    }
}

// In pixels.
static double point_spacing(const Placed *placed) {
    const Item *item = placed->item;
    double opacity = item->alpha_mode == ALPHA_BLEND ? placed->color[3] : 1;
    double share = opacity < 1 - LEAST_SHOW_THROUGH ? log1p(-opacity) / log(LEAST_SHOW_THROUGH) : 1;
    return POINT_SPACING * stroke_width(&item->material->appearance, TOPOLOGY_POINTS) * sqrt(share);
}

static Descent descent_new(Quest *quest, const Placed *placed, const Detail *detail) {
    const Camera *camera = quest->frustum->camera;
    const Item *item = placed->item;
    const Appearance *appearance = &item->material->appearance;
    double pixels =
        item->geometry->mesh.topology == TOPOLOGY_POINTS ? point_spacing(placed) : STRAY_PIXELS;
    Descent descent = {quest, placed, detail, .offset = 1,
                       .allowance =
                           pixels * quest->frustum->finest / largest_stretch(&placed->world)};
    for (int slot = 0; slot < TEXTURE_SLOT_COUNT; slot++) {
        descent.textured |= appearance->textures[slot] != NULL;
    }
    if (!camera->orthographic) {
        descent.offset = -camera_point(camera, placed->world.origin).z;
        for (int axis = 0; axis < 3; axis++) {
            descent.ahead.at[axis] = -vec3_dot(placed->world.axes[axis], camera->pose.axes[2]);
        }
        descent.least_depth = descent.offset + vec3_dot(descent.ahead, detail->center) -
                              vec3_length(descent.ahead) * detail->radius;
    }
    return descent;
}

static void take_in_detail(Quest *quest, const Placed *placed, const Detail *detail) {
    Descent descent = descent_new(quest, placed, detail);
    const ClusterGroup *group = list_last(&detail->groups);
    // While one cluster stands for the whole, the instance's own test is enough.
    while (group->cluster_count == 1) {
        const Cluster *cluster = &detail->clusters.items[group->first_cluster];
        if (cluster->source == DETAIL_NONE ||
            !needs_refining(&descent, &detail->groups.items[cluster->source])) {
            take(quest, placed, cluster, DETAIL_NONE);
            quest->items++;
            return;
        }
        group = &detail->groups.items[cluster->source];
    }
    descend(&descent, group);
    quest->items +=
        descent.is_new &&
        (!quest->taken || numbering_is_new(quest->taken, key_of(placed, SOME_CLUSTERS)));
}

static Verdict consider_instance(void *data, const Placed *placed) {
    Quest *quest = ((Walk *)data)->quest;
    Geometry *geometry = placed->item->geometry;
    const Detail *detail = quest->pool ? geometry->detail : NULL;
    if (is_taken(quest, placed, DETAIL_NONE) || !instance_may_show(quest, placed, detail)) {
        return VISIT_CONTINUE;
    }
    if (detail) {
        take_in_detail(quest, placed, detail);
    } else {
        take(quest, placed, NULL, DETAIL_NONE);
        quest->items++;
    }
    if (quest->pool && !detail) {
        geometry_order_detail(geometry, quest->pool);
    }
    return quest->budget && quest->work > quest->budget ? VISIT_STOP : VISIT_CONTINUE;
}

static bool is_clear_glass(const Item *item) {
    const Appearance *appearance = &item->material->appearance;
    return appearance->transmission > 0.5 && appearance_transmits(appearance) &&
           !appearance->textures[TEXTURE_TRANSMISSION];
}

static bool serves_purpose(const Item *item, const Purpose *purpose) {
    return (!purpose->pickable_only || item->pickable) &&
           (!purpose->solids_only || (item->volume.traits & TRAIT_FACES && !is_clear_glass(item)));
}

static bool follows_eye(const Item *item) {
    return enclosure_find(item->enclosure, WITHIN_LEVEL) ||
           enclosure_find(item->enclosure, WITHIN_BILLBOARD);
}

static Verdict consider_box(void *data, const Box *box, const Item *item, unsigned *inside) {
    Walk *walk = data;
    Quest *quest = walk->quest;
    if (item && !(serves_purpose(item, quest->purpose) &&
                  walk->wanted & (is_overlay(item) ? WANT_OVERLAYS : WANT_HIDERS))) {
        return VISIT_PRUNE;
    }
    if (!frustum_reaches(quest->frustum, box, stroke_reach(item), inside)) {
        return VISIT_PRUNE;
    }
    quest->depends_on_eye |= quest->purpose->eye && item && follows_eye(item);
    // A lone instance gets a closer test of its own.
    bool is_lone = item && enclosure_nesting(item->enclosure) == 0;
    bool is_tested = quest->depths && !is_lone && !(walk->traits & TRAIT_ON_TOP);
    return !is_tested || lets_through(quest->depths,
                                      footprint_of_box(depths_camera(quest->depths), box, NULL),
                                      walk->traits & (TRAIT_STROKES | TRAIT_BLENDED_STROKES), item)
               ? VISIT_CONTINUE
               : VISIT_PRUNE;
}

static bool walk_through(Quest *quest, Wanted wanted, unsigned traits) {
    const Affine *pose = &quest->frustum->camera->pose;
    const Affine *eye = quest->purpose->eye ? quest->purpose->eye : pose;
    return visit_shown(quest->snapshot,
                       &(Visitor){&(Walk){quest, wanted, traits}, .bounds = consider_box,
                                  .shape = consider_instance, .eye = eye,
                                  .along = vec3_scale(pose->axes[2], quest->budget ? -1 : 0),
                                  .only = traits});
}

// Faces and strokes have a walk each, since a branch with strokes reaches further.
bool select_hiders(Quest *quest) {
    return walk_through(quest, WANT_HIDERS, TRAIT_FACES) &&
           walk_through(quest, WANT_HIDERS, TRAIT_STROKES);
}

bool select_overlays(Quest *quest) {
    return walk_through(quest, WANT_OVERLAYS, TRAIT_BLENDED_FACES) &&
           walk_through(quest, WANT_OVERLAYS, TRAIT_BLENDED_STROKES) &&
           walk_through(quest, WANT_OVERLAYS, TRAIT_ON_TOP);
}

bool select_all(Quest *quest) {
    return walk_through(quest, WANT_HIDERS | WANT_OVERLAYS, 0);
}
