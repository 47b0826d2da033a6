#include "draw/passes.h"

// How much more each pass may draw than all before it.
enum { GROWTH = 2 };
// Simplifying costs a frame nothing, so it starts at this fraction of the work that pays for a
// pass.
enum { SIMPLIFYING_DIVISOR = 8 };

static Quest quest_of(const Passes *passes, const Frustum *frustum) {
    return (Quest){passes->snapshot, frustum, &passes->purpose,
                   passes->simplifies ? passes->pool : NULL};
}

static bool is_within(const Passes *passes, const Frustum *frustum, size_t work) {
    Quest quest = quest_of(passes, frustum);
    quest.budget = work;
    return select_all(&quest);
}

static bool fits_one_pass(Passes *passes, const Frustum *frustum) {
    if (!passes->pool || (!passes->simplifies &&
                          is_within(passes, frustum, passes->pass_work / SIMPLIFYING_DIVISOR))) {
        return true;
    }
    passes->simplifies = true;
    return is_within(passes, frustum, passes->pass_work);
}

DrawList passes_next(Passes *passes, const Depths *depths) {
    Frustum frustum = frustum_new(passes->camera, camera_window(passes->camera, passes->region, 0));
    bool is_first = passes->count++ == 0;
    bool is_only = is_first && fits_one_pass(passes, &frustum);
    Quest quest = quest_of(passes, &frustum);
    quest.builder = list_builder_new(passes->snapshot, passes->camera, passes->tile, passes->region,
                                     &passes->purpose);
    if (is_only) {
        passes->is_finished = select_all(&quest);
    } else {
        bool is_guess = is_first && passes->earlier;
        quest.taken = &passes->taken;
        quest.depths = is_guess ? passes->earlier : depths;
        quest.budget = is_guess ? 0 : MAX(passes->pass_work, passes->work * GROWTH);
        // A first pass is never the last, since there may be overlays to hide.
        passes->is_finished = select_hiders(&quest) && !is_first;
        quest.budget = 0;
        if (passes->is_finished) {
            select_overlays(&quest);
        }
    }
    passes->work += quest.work;
    passes->items += quest.items;
    passes->depends_on_eye |= quest.depends_on_eye;
    return list_builder_finish(quest.builder);
}

void passes_clear(Passes *passes) {
    numbering_clear(&passes->taken);
}
