#include "formats/reader/openflight/hierarchy.h"

#include "base/json_writer.h"
#include "formats/reader/openflight/level.h"
#include "formats/reader/openflight/placement.h"
#include "formats/reader/openflight/reference.h"
#include "formats/reader/openflight/switch.h"

static bool descend(Flight *flight) {
    flight->is_too_deep |= flight->depth == FLIGHT_DEEPEST;
    flight->depth += !flight->is_too_deep;
    return !flight->is_too_deep;
}

size_t hierarchy_add_node(const Scope *scope, const Bead *bead, const char *type, size_t parent,
                          const GString *more) {
    g_autoptr(GString) fields = g_string_new(NULL);
    placement_put(scope, bead, fields);
    // Simulators keep their own markup there, such as which part is a turret.
    g_autofree char *comment = record_text(bead_extra(bead, OPCODE_COMMENT), RECORD_HEAD, SIZE_MAX);
    if (*comment) {
        json_open_object(fields, "meta");
        json_put_string(fields, "comment", comment);
        json_close_object(fields);
    }
    fields_append(fields, more);
    g_autofree char *name = bead_name(bead);
    return model_add(scope->flight->model, type, parent, name, fields);
}

// Only the main file counts, since the others are not known until they are reached.
static void count_bead(const Scope *scope) {
    Flight *flight = scope->flight;
    if (scope->database == flight->main) {
        double fraction = (double)++flight->beads_read / flight->main->beads->len;
        model_report_progress(flight->model, MIN(fraction, 1));
    }
}

// Faces go into `batches`, and all else under `parent`.
static void gather_children(const Scope *scope, const Bead *bead, Setting setting, size_t parent,
                            Batches *batches) {
    if (!descend(scope->flight)) {
        return;
    }
    for (size_t i = 0, taken = 1; i < bead->children.count; i += taken, taken = 1) {
        Bead **rest = bead->children.items + i;
        count_bead(scope);
        if (placement_moves(*rest) || !(bead_has_vertices(*rest) || bead_is_level(*rest))) {
            hierarchy_add(scope, *rest, setting, parent);
        } else if (bead_is_level(*rest)) {
            taken = levels_add(scope, rest, bead->children.count - i, setting, parent);
        } else {
            gather_children(scope, *rest, face_add(scope, *rest, setting, batches), parent,
                            batches);
        }
    }
    scope->flight->depth--;
}

void hierarchy_add_children(const Scope *scope, const Bead *bead, Setting setting, size_t parent) {
    Batches batches = {0};
    if (bead_has_vertices(bead)) {
        setting = face_add(scope, bead, setting, &batches);
    } else if (bead_opcode(bead) == OPCODE_OBJECT) {
        setting.object = bead->record;
    }
    gather_children(scope, bead, setting, parent, &batches);
    g_autofree char *name = bead_name(bead);
    batches_flush(&batches, scope->flight, parent, name);
}

static void add_group(const Scope *scope, Bead *bead, Setting setting, size_t parent) {
    size_t node = hierarchy_add_node(scope, bead, "group", parent, NULL);
    if (bead_opcode(bead) == OPCODE_INSTANCE) {
        reference_add_instance(scope, bead, node);
    } else if (bead_opcode(bead) == OPCODE_EXTERNAL) {
        reference_add_external(scope, bead, node);
    }
    if (bead_is_level(bead)) {
        levels_add(scope, &bead, 1, setting, node);
    } else {
        hierarchy_add_children(scope, bead, setting, node);
    }
}

size_t hierarchy_add(const Scope *scope, Bead *bead, Setting setting, size_t parent) {
    size_t first = model_node_count(scope->flight->model) + 1;
    if (!descend(scope->flight)) {
        return first;
    }
    bead->openings++;
    parent = placement_add_copies(scope, bead, parent);
    if (bead_is_switch(bead)) {
        switch_add(scope, bead, setting, parent);
    } else {
        add_group(scope, bead, setting, parent);
    }
    bead->openings--;
    scope->flight->depth--;
    return first;
}
