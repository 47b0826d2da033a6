#include "stream/clip.h"

static void forget_snapshots(Clip *clip) {
    g_clear_pointer(&clip->whole, snapshot_release);
    g_clear_pointer(&clip->cut, snapshot_release);
}

void clip_set(Clip *clip, const Section *section, Resources *resources) {
    if (!section_equal(&clip->section, section)) {
        CapStore *store = section->count > 0 ? cap_store_get(resources) : NULL;
        clip_clear(clip);
        *clip = (Clip){*section, store};
    }
}

void clip_retain(const Clip *clip) {
    resource_retain(clip->store);
    if (clip->cut) {
        snapshot_retain(clip->whole);
        snapshot_retain(clip->cut);
    }
}

void clip_clear(Clip *clip) {
    forget_snapshots(clip);
    g_clear_pointer(&clip->store, resource_release);
}

Snapshot *clip_apply(Clip *clip, Snapshot *whole) {
    if (clip->section.count == 0) {
        return whole;
    }
    if (clip->whole != whole) {
        forget_snapshots(clip);
        clip->whole = snapshot_retain(whole);
        clip->cut = snapshot_with_section(whole, &clip->section, clip->store);
    }
    snapshot_release(whole);
    return snapshot_retain(clip->cut);
}
