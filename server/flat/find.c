#include "flat/find.h"

#include <string.h>

#include "flat/state.h"
#include "scene/nodes/instances.h"

// Searches the link's records and the parent's children in step, since either may be many.
Record *record_child(const Record *parent, const Link *link) {
    Record *instance = mirror_records_of_link(parent->mirror, link), *child = parent->first_child;
    while (instance->parent != parent && child->link != link) {
        instance = instance->next_of_link;
        child = child->next;
    }
    return instance->parent == parent ? instance : child;
}

static void note_entry(Occurrence *occurrence, const Step *step) {
    Trail *trail = &occurrence->trail;
    if (occurrence->record->fields->type == &TYPE_INSTANCES && trail->count < LIMIT_NESTING) {
        trail->entries[trail->count++] = step->entry;
    }
}

// The path has been resolved.
static bool follow_path(const Flat *flat, const NodeRef *ref, Occurrence *found, Error *error) {
    const Step *step = ref->steps.items, *end = step + ref->steps.count;
    while (step < end && strcmp(step->id, flat->top_id) != 0) {
        step++;
    }
    if (step == end || !flat->top) {
        return fail(error, ERROR_INVALID, "the path must start at '%s'", flat->top_id);
    }
    *found = (Occurrence){flat->top};
    note_entry(found, step);
    while (++step < end) {
        Record *above = found->record;
        const Link *link = NULL;
        if (!step_follow((Resolved){above->mirror->scene, above->link->child}, step, &link).node) {
            return fail(error, ERROR_NOT_FOUND, "there is no such path below '%s'", flat->top_id);
        }
        found->record = link ? record_child(above, link) : above->first_child;
        note_entry(found, step);
    }
    return true;
}

bool flat_find(const Flat *flat, const NodeRef *ref, Occurrences *found, Error *error) {
    Resolved resolved;
    if (!node_ref_resolve(ref, flat_scene(flat), &resolved, error)) {
        return false;
    }
    if (ref->is_path) {
        Occurrence occurrence;
        if (!follow_path(flat, ref, &occurrence, error)) {
            return false;
        }
        list_push(found, occurrence);
        return true;
    }
    Records records = {0};
    mirror_records(flat->mirrors.items[0], resolved.node, &records);
    LIST_EACH (record, &records) {
        list_push(found, (Occurrence){*record});
    }
    list_free(&records);
    return true;
}

bool flat_find_one(const Flat *flat, const NodeRef *ref, Occurrence *found, Error *error) {
    Resolved resolved;
    if (!node_ref_resolve(ref, flat_scene(flat), &resolved, error)) {
        return false;
    }
    *found = (Occurrence){ref->is_path ? NULL : flat_first(flat, resolved.node)};
    return !ref->is_path || follow_path(flat, ref, found, error);
}

// The first link whose parent has a record outside any inline's content.
static const Link *link_toward_top(const Flat *flat, const Node *node) {
    PLACE_EACH (link, node) {
        const Record *record =
            link->parent ? mirror_records_of_link(flat->mirrors.items[0], link) : NULL;
        for (; record; record = record->next_of_link) {
            if (!record_inline(record)) {
                return link;
            }
        }
    }
    return NULL;
}

Record *flat_first(const Flat *flat, const Node *node) {
    Record *record = flat->top;
    LIST(const Link *) way = {0};
    while (record && node != record_node(record)) {
        const Link *link = link_toward_top(flat, node);
        list_push(&way, link);
        node = link ? link->parent : NULL;
        record = link ? record : NULL;
    }
    while (record && way.count > 0) {
        record = record_child(record, list_pop(&way));
    }
    list_free(&way);
    return record;
}

static bool apply_entry(const Within *within, const Trail *trail, uint32_t nesting, Affine *world) {
    int32_t entry = nesting <= trail->count ? trail->entries[nesting - 1] : EVERY_ENTRY;
    Affine matrix;
    if (entry == EVERY_ENTRY || (size_t)entry >= within->entries->count ||
        !entries_matrix(within->entries, (size_t)entry, &matrix)) {
        return false;
    }
    matrix = affine_multiply(&within->frame, &matrix);
    *world = affine_multiply(&matrix, world);
    return true;
}

// Takes over the state.
static bool world_of(State *state, const Trail *trail, Affine *world) {
    *world = state->world;
    bool known = true;
    for (const Enclosure *link = state->enclosure; enclosure_nesting(link) > 0;
         link = link->outer) {
        known = known &&
                (!link->within.entries || apply_entry(&link->within, trail, link->nesting, world));
    }
    state_release(state);
    return known;
}

// A path that ends at "trees[17]" means the frame of that entry.
static bool enter_own_entry(const Occurrence *occurrence, Affine *world, Affine *parent_world) {
    const Record *record = occurrence->record;
    const Trail *trail = &occurrence->trail;
    if (record->fields->type != &TYPE_INSTANCES ||
        trail->count <= enclosure_nesting(record->inside->enclosure) ||
        trail->entries[trail->count - 1] == EVERY_ENTRY) {
        return true;
    }
    Entries *entries = instances_entries(record->fields, record_scene(record)->resources);
    *parent_world = *world;
    Within within = {.frame = *world, .entries = entries};
    *world = AFFINE_IDENTITY;
    bool known = apply_entry(&within, trail, trail->count, world);
    resource_release(entries);
    return known;
}

bool occurrence_world(const Occurrence *occurrence, Affine *world, Affine *parent_world) {
    const Record *record = occurrence->record;
    Occasion at = record_occasion(record);
    Affine unwanted;
    parent_world = parent_world ? parent_world : &unwanted;
    return world_of(record_state(record), &occurrence->trail, world) &&
           world_of(state_admitted(record->entering, &at), &occurrence->trail, parent_world) &&
           enter_own_entry(occurrence, world, parent_world);
}
