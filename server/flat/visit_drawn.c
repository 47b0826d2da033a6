// The recursion is bounded: by DEEPEST_BRANCH, and by LIMIT_NESTING trees of entries.
#include <string.h>

#include "flat/visit.h"

// An item's chain, cut at each instances node. All are outermost first.
typedef struct {
    const Visitor *visitor;
    Placed placed;
    uint32_t nesting;
    const Enclosure *links[LIMIT_NESTING];
    Extent contents[LIMIT_NESTING]; // what each one's entries place
    Affine frames[LIMIT_NESTING + 1];
} Walk;

uint64_t placed_hash(const Item *item, const Trail *trail) {
    uint64_t hash = item->path->hash;
    for (uint32_t i = 0; i < trail->count; i++) {
        hash = (hash ^ hash >> 29) * UINT64_C(0x9E3779B97F4A7C15) + (uint64_t)trail->entries[i];
        hash = (hash ^ hash >> 32) * UINT64_C(0x9E3779B97F4A7C15);
    }
    return hash;
}

guint identity_hash(const void *identity) {
    const Identity *of = identity;
    return (guint)placed_hash(of->item, &of->trail);
}

gboolean identity_equal(const void *first, const void *second) {
    const Identity *a = first, *b = second;
    return a->item->path == b->item->path &&
           memcmp(a->trail.entries, b->trail.entries, a->trail.count * sizeof(int32_t)) == 0;
}

static Verdict ask(const Walk *walk, const Box *box, const Item *item, unsigned *notes) {
    const Visitor *visitor = walk->visitor;
    return visitor->bounds ? visitor->bounds(visitor->data, box, item, notes) : VISIT_CONTINUE;
}

static bool hand_over(const Walk *walk) {
    const Visitor *visitor = walk->visitor;
    return !visitor->shape || visitor->shape(visitor->data, &walk->placed) != VISIT_STOP;
}

static bool level_shows(const Within *level, const Affine *frame, const Affine *eye) {
    if (!eye) {
        return level->first;
    }
    double distance = vec3_length(vec3_sub(affine_point(frame, level->frame.origin), eye->origin));
    return distance >= level->from && distance < level->to;
}

// Those between the `depth`th entry and the next instances node inward.
static bool levels_show(const Walk *walk, uint32_t depth) {
    const Enclosure *link =
        depth < walk->nesting ? walk->links[depth]->outer : walk->placed.item->enclosure;
    for (; link && link->varies && link->within.kind != WITHIN_ENTRIES; link = link->outer) {
        if (link->within.kind == WITHIN_LEVEL &&
            !level_shows(&link->within, &walk->frames[depth], walk->visitor->eye)) {
            return false;
        }
    }
    return true;
}

static Affine billboard_frame(const Affine *outer, const Within *billboard, const Affine *eye) {
    Affine frame = affine_multiply(outer, &billboard->frame);
    for (int axis = 0; eye && axis < 3; axis++) {
        frame.axes[axis] = vec3_scale(eye->axes[axis], vec3_length(frame.axes[axis]));
    }
    return frame;
}

static bool place_shape(Walk *walk, unsigned notes) {
    Placed *placed = &walk->placed;
    const Item *item = placed->item;
    const Within *innermost = &item->enclosure->within;
    Affine frame = walk->frames[walk->nesting];
    if (innermost->kind == WITHIN_BILLBOARD) {
        frame = billboard_frame(&frame, innermost, walk->visitor->eye);
    }
    placed->world = affine_multiply(&frame, &item->world);
    placed->bounds = box_transform(&item->geometry->bounds, &placed->world);
    Verdict verdict = ask(walk, &placed->bounds, item, &notes);
    if (verdict != VISIT_CONTINUE) {
        return verdict != VISIT_STOP;
    }
    memcpy(placed->color, item->color, sizeof placed->color);
    for (uint32_t i = 0; i < walk->nesting; i++) {
        entries_tint(walk->links[i]->within.entries, (size_t)placed->trail.entries[i],
                     placed->color);
    }
    return hand_over(walk);
}

static bool unfold(Walk *walk, uint32_t depth, unsigned notes);

static bool enter_entry(Walk *walk, uint32_t depth, const Affine *frame, size_t entry,
                        unsigned notes) {
    Affine matrix;
    const Within *within = &walk->links[depth]->within;
    if (!entries_matrix(within->entries, entry, &matrix) ||
        within_leaves_out(within, (int32_t)entry)) {
        return true;
    }
    walk->frames[depth + 1] = affine_multiply(frame, &matrix);
    walk->placed.trail.entries[depth] = (int32_t)entry;
    return unfold(walk, depth + 1, notes);
}

static double rank_of(const Walk *walk, const Box *box) {
    Vec3 along = walk->visitor->along;
    return vec3_dot(box_center(box), along) - vec3_dot(box_size(box), vec3_abs(along)) / 2;
}

static Box branch_bounds(const Walk *walk, uint32_t depth, const Affine *frame, size_t index) {
    const Entries *entries = walk->links[depth]->within.entries;
    Extent extent = branch_extent(entries, index, frame, &walk->contents[depth]);
    return extent_box(&extent);
}

static bool descend_entries(Walk *walk, uint32_t depth, const Affine *frame, size_t index,
                            const Box *bounds, unsigned notes) {
    Verdict verdict = ask(walk, bounds, walk->placed.item, &notes);
    if (verdict != VISIT_CONTINUE) {
        return verdict != VISIT_STOP;
    }
    const Entries *entries = walk->links[depth]->within.entries;
    const EntryBranch *branch = &entries->branches.items[index];
    for (uint32_t i = 0; i < branch->count; i++) {
        if (!enter_entry(walk, depth, frame, entries->order[branch->first + i], notes)) {
            return false;
        }
    }
    if (branch->count > 0) {
        return true;
    }
    size_t children[] = {index + 1, branch->first};
    Box boxes[] = {branch_bounds(walk, depth, frame, children[0]),
                   branch_bounds(walk, depth, frame, children[1])};
    int first = rank_of(walk, &boxes[1]) < rank_of(walk, &boxes[0]);
    return descend_entries(walk, depth, frame, children[first], &boxes[first], notes) &&
           descend_entries(walk, depth, frame, children[!first], &boxes[!first], notes);
}

static bool unfold(Walk *walk, uint32_t depth, unsigned notes) {
    if (!levels_show(walk, depth)) {
        return true;
    }
    if (depth == walk->nesting) {
        return place_shape(walk, notes);
    }
    const Within *within = &walk->links[depth]->within;
    Affine frame = affine_multiply(&walk->frames[depth], &within->frame);
    if (within->entry != EVERY_ENTRY) {
        return enter_entry(walk, depth, &frame, (size_t)within->entry, notes);
    }
    Box bounds = branch_bounds(walk, depth, &frame, 0);
    return descend_entries(walk, depth, &frame, 0, &bounds, notes);
}

static bool visit_item(Walk *walk, const Item *item, unsigned notes) {
    Placed *placed = &walk->placed;
    placed->item = item;
    walk->nesting = placed->trail.count = enclosure_nesting(item->enclosure);
    if (!item->enclosure || !item->enclosure->varies) {
        placed->world = item->world;
        placed->bounds = item->volume.bounds;
        memcpy(placed->color, item->color, sizeof placed->color);
        return hand_over(walk);
    }
    Extent content = {box_transform(&item->geometry->bounds, &item->world)};
    const Enclosure *link = item->enclosure;
    for (uint32_t depth = walk->nesting; depth > 0; link = link->outer) {
        if (link->within.kind == WITHIN_ENTRIES) {
            walk->links[--depth] = link;
            walk->contents[depth] = content;
        }
        content = within_extent(&link->within, &content, false);
    }
    return unfold(walk, 0, notes);
}

static int order_children(const Walk *walk, const Branch *branch, const Volume **children) {
    double ranks[BRANCH_WIDTH];
    Vec3 along = walk->visitor->along;
    bool ordered = along.x != 0 || along.y != 0 || along.z != 0;
    int count = 0;
    for (int i = 0; i < BRANCH_WIDTH; i++) {
        const Volume *child = branch->children[i];
        if (!child) {
            continue;
        }
        double rank = ordered ? rank_of(walk, &child->bounds) : 0;
        int at = count++;
        for (; at > 0 && ranks[at - 1] > rank; at--) {
            ranks[at] = ranks[at - 1];
            children[at] = children[at - 1];
        }
        ranks[at] = rank;
        children[at] = child;
    }
    return count;
}

static bool descend(Walk *walk, const Volume *volume, unsigned notes) {
    if (walk->visitor->only && !(walk->visitor->only & volume->traits)) {
        return true;
    }
    const Item *item = volume->is_item ? (const Item *)volume : NULL;
    Verdict verdict = ask(walk, &volume->bounds, item, &notes);
    if (verdict != VISIT_CONTINUE) {
        return verdict != VISIT_STOP;
    }
    if (item) {
        return visit_item(walk, item, notes);
    }
    const Volume *children[BRANCH_WIDTH];
    int count = order_children(walk, (const Branch *)volume, children);
    for (int i = 0; i < count; i++) {
        if (!descend(walk, children[i], notes)) {
            return false;
        }
    }
    return true;
}

bool visit_drawn(const Volume *volume, const Visitor *visitor) {
    // Only what is used gets written: it is large, and some callers come once for each item.
    Walk walk;
    walk.visitor = visitor;
    walk.frames[0] = AFFINE_IDENTITY;
    walk.placed.trail = (Trail){0};
    walk.placed.frames = walk.frames;
    walk.placed.cut = (Cut){0};
    return !volume || descend(&walk, volume, 0);
}
