#include "document/sieve.h"

struct Gaps {
    LIST(Revisions) all; // in order
    uint64_t size;
    // Of undos and redos that alternate, which pairs cancel depends on which was read first. So the
    // gaps hold only for a sieve that meets no step as early as this.
    uint64_t unread_step;
};

// A revision that was read, or a gap that was passed over.
typedef struct {
    Revisions revisions;
    uint64_t step; // that it is part of, or cancels; 0 for a gap
} Passage;

struct Sieve {
    uint64_t step;
    Gaps *known;
    size_t passed; // so many of those
    uint64_t unread_step;
    LIST(Passage) passages;
    GHashTable *standing; // for a step, the one that it reverses
    GHashTable *undone;
    GHashTable *needed; // the set of steps to be read again even if they are undone
};

static Gaps *gaps_retain(Gaps *gaps) {
    return gaps ? g_rc_box_acquire(gaps) : NULL;
}

static void gaps_clear(void *gaps) {
    list_free(&((Gaps *)gaps)->all);
}

void gaps_release(Gaps *gaps) {
    if (gaps) {
        g_rc_box_release_full(gaps, gaps_clear);
    }
}

uint64_t gaps_size(const Gaps *gaps) {
    return gaps ? gaps->size : 0;
}

Sieve *sieve_new(uint64_t step, Gaps *known) {
    Sieve sieve = {step, gaps_retain(known), .standing = g_hash_table_new(NULL, NULL),
                   .undone = g_hash_table_new(NULL, NULL), .needed = g_hash_table_new(NULL, NULL)};
    return g_memdup2(&sieve, sizeof sieve);
}

void sieve_free(Sieve *sieve) {
    gaps_release(sieve->known);
    list_free(&sieve->passages);
    g_hash_table_unref(sieve->standing);
    g_hash_table_unref(sieve->undone);
    g_hash_table_unref(sieve->needed);
    g_free(sieve);
}

Revisions sieve_wants(Sieve *sieve, uint64_t after) {
    for (const Gaps *known = sieve->known; known && sieve->passed < known->all.count;) {
        Revisions gap = known->all.items[sieve->passed];
        if (after < gap.after) {
            return (Revisions){after, gap.after};
        }
        list_push(&sieve->passages, (Passage){gap});
        sieve->unread_step = MAX(sieve->unread_step, known->unread_step);
        sieve->passed++;
        after = MAX(after, gap.last);
    }
    return (Revisions){after, UINT64_MAX};
}

bool sieve_cancels(Sieve *sieve, const Revision *revision, bool is_durable) {
    const Head *head = &revision->head;
    uint64_t step = head_step(head);
    if (sieve->known && sieve->passed == 0 && step <= sieve->known->unread_step) {
        g_clear_pointer(&sieve->known, gaps_release);
    }
    void *reversed = GSIZE_TO_POINTER(head->reverses), *origin = NULL;
    bool cancels = head->kind != REVISION_SKIP &&
                   g_hash_table_steal_extended(sieve->standing, reversed, NULL, &origin);
    if (cancels) {
        step = head->reverses;
        g_hash_table_add(sieve->undone, reversed);
        if (GPOINTER_TO_SIZE(origin) < sieve->step) {
            sieve->unread_step = MAX(sieve->unread_step, GPOINTER_TO_SIZE(origin));
        }
    } else if (step != sieve->step) {
        g_hash_table_insert(sieve->standing, GSIZE_TO_POINTER(step), reversed);
    }
    // Live values that it took over stay in the way, and a gesture may have begun earlier.
    if (revision->earlier || step < sieve->step || !is_durable) {
        g_hash_table_add(sieve->needed, GSIZE_TO_POINTER(step));
    }
    uint64_t after =
        sieve->passages.count > 0 ? list_last(&sieve->passages)->revisions.last : head->rev - 1;
    list_push(&sieve->passages, (Passage){{after, head->rev}, step});
    return cancels;
}

GHashTable *sieve_undone(const Sieve *sieve) {
    return sieve->undone;
}

static bool is_void(const Sieve *sieve, const Passage *passage) {
    void *step = GSIZE_TO_POINTER(passage->step);
    return !step || (g_hash_table_contains(sieve->undone, step) &&
                     !g_hash_table_contains(sieve->needed, step));
}

Gaps *sieve_gaps(const Sieve *sieve) {
    Gaps *gaps = g_rc_box_new0(Gaps);
    gaps->unread_step = sieve->unread_step;
    LIST_EACH (passage, &sieve->passages) {
        if (!is_void(sieve, passage)) {
            continue;
        }
        gaps->size += passage->revisions.last - passage->revisions.after;
        if (gaps->all.count > 0 && list_last(&gaps->all)->last == passage->revisions.after) {
            list_last(&gaps->all)->last = passage->revisions.last;
        } else {
            list_push(&gaps->all, passage->revisions);
        }
    }
    return gaps;
}
