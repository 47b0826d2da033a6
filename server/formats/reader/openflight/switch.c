#include "formats/reader/openflight/switch.h"

#include "base/json_writer.h"
#include "formats/reader/openflight/hierarchy.h"

// Offsets in a switch's record.
enum { CURRENT_MASK_AT = 16, MASK_COUNT_AT = 20, MASK_WORDS_AT = 24, MASKS_AT = 28 };
// Offsets in a group's record, and its flags.
enum { GROUP_FLAGS_AT = 16, LOOP_COUNT_AT = 32, LOOP_SECONDS_AT = 36 };
enum { PLAYS_FORWARD = 1, SWINGS = 2, PLAYS_BACKWARD = 6 };

// For files that give no timing.
#define FRAME_SECONDS 0.1

static bool has_flag(const Bead *group, unsigned flag) {
    return record_flag(group->record, GROUP_FLAGS_AT, flag);
}

bool bead_is_switch(const Bead *bead) {
    return bead_opcode(bead) == OPCODE_SWITCH ||
           (bead_opcode(bead) == OPCODE_GROUP && bead->children.count > 1 &&
            (has_flag(bead, PLAYS_FORWARD) || has_flag(bead, SWINGS) ||
             has_flag(bead, PLAYS_BACKWARD)));
}

// Empty if there is no such mask.
static Record mask_at(const Bead *bead, size_t index) {
    size_t size = sizeof(uint32_t) * MIN(record_u32(bead->record, MASK_WORDS_AT), UINT16_MAX);
    return record_part(bead->record, MASKS_AT + index * size, size);
}

static bool shows(Record mask, size_t child) {
    return record_u32(mask, child / 32 * sizeof(uint32_t)) >> child % 32 & 1;
}

// Also gives the last of them.
static size_t count_shown(const Bead *bead, Record mask, size_t *last) {
    size_t count = 0;
    for (size_t child = 0; child < MIN(bead->children.count, 8 * mask.size); child++) {
        if (shows(mask, child)) {
            count++;
            *last = child;
        }
    }
    return count;
}

static void warn_of_other_masks(const Bead *bead, Model *model) {
    size_t count = record_u32(bead->record, MASK_COUNT_AT), last = 0;
    for (size_t i = 0; i < count && mask_at(bead, i).size > 0; i++) {
        size_t shown = count_shown(bead, mask_at(bead, i), &last);
        if (i != record_u32(bead->record, CURRENT_MASK_AT) && shown > 1 &&
            shown < bead->children.count) {
            model_warn(model, "switch masks that combine children are left out, but for the "
                              "current one; all the children are kept");
            return;
        }
    }
}

static void add_masked(const Scope *scope, const Bead *bead, Setting setting, size_t parent) {
    Model *model = scope->flight->model;
    Record mask = mask_at(bead, record_u32(bead->record, CURRENT_MASK_AT));
    size_t last = 0, shown = count_shown(bead, mask, &last);
    g_autoptr(GString) fields = g_string_new(NULL);
    if (shown == 1) {
        json_put_number(fields, "which", (double)last);
    } else {
        json_put_string(fields, "which", shown == 0 ? "none" : "all");
    }
    size_t node = hierarchy_add_node(scope, bead, "switch", parent, fields);
    json_put_bool(g_string_truncate(fields, 0), "visible", false);
    for (size_t i = 0; i < bead->children.count; i++) {
        bool needs_hiding = shown > 1 && !shows(mask, i);
        hierarchy_add(scope, bead->children.items[i], setting,
                      needs_hiding ? model_add(model, "group", node, NULL, fields) : node);
    }
    warn_of_other_masks(bead, model);
}

static size_t frame_at(const Bead *group, size_t step) {
    size_t last = group->children.count - 1;
    size_t frame = step > last ? 2 * last - step : step; // a swing comes back
    return has_flag(group, PLAYS_BACKWARD) && !has_flag(group, PLAYS_FORWARD) ? last - frame
                                                                              : frame;
}

// One round, with a last key that says when it ends.
static void put_track(const Bead *group, Model *model, size_t node, GString *fields) {
    size_t frames = group->children.count;
    size_t steps = has_flag(group, SWINGS) ? 2 * (frames - 1) : frames;
    double seconds = record_float(group->record, LOOP_SECONDS_AT) / (double)frames;
    seconds = seconds > 1e-6 && seconds < 1e6 ? seconds : FRAME_SECONDS;
    json_open_object(fields, NULL);
    model_put_id(model, fields, "node", node);
    json_put_string(fields, "field", "which");
    json_open_array(fields, "times");
    for (size_t step = 0; step <= steps; step++) {
        json_put_number(fields, NULL, (double)step * seconds);
    }
    json_close_array(fields);
    json_open_array(fields, "values");
    for (size_t step = 0; step <= steps; step++) {
        json_put_number(fields, NULL, (double)frame_at(group, MIN(step, steps - 1)));
    }
    json_close_array(fields);
    json_close_object(fields);
}

static void add_frames(const Scope *scope, const Bead *bead, Setting setting, size_t parent) {
    Model *model = scope->flight->model;
    size_t group = hierarchy_add_node(scope, bead, "group", parent, NULL);
    g_autoptr(GString) fields = g_string_new(NULL);
    json_put_number(fields, "which", (double)frame_at(bead, 0));
    size_t node = model_add(model, "switch", group, NULL, fields);
    LIST_EACH (frame, &bead->children) {
        hierarchy_add(scope, *frame, setting, node);
    }
    json_open_array(g_string_truncate(fields, 0), "tracks");
    put_track(bead, model, node, fields);
    json_close_array(fields);
    uint32_t rounds = record_u32(bead->record, LOOP_COUNT_AT);
    json_put_bool(fields, "playing", true);
    json_put_bool(fields, "loop", rounds != 1);
    if (rounds > 1) {
        model_warn(model, "animations that play a set number of times loop without end");
    }
    g_autofree char *name = bead_name(bead);
    model_add(model, "animation", group, name, fields);
}

void switch_add(const Scope *scope, const Bead *bead, Setting setting, size_t parent) {
    (bead_opcode(bead) == OPCODE_SWITCH ? add_masked : add_frames)(scope, bead, setting, parent);
}
