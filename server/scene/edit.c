#include "scene/edit.h"

#include "scene/apply.h"
#include "scene/forecast.h"
#include "scene/graph.h"
#include "scene/unfolding.h"

Edit edit_begin(Scene *scene) {
    return (Edit){.scene = scene, .before = scene->unfolded};
}

void edit_expect(Edit *edit, size_t ops) {
    list_reserve(&edit->ids, edit->ids.count + ops);
    if (!edit->unrecorded) {
        list_reserve(&edit->resolved, edit->resolved.count + ops);
        list_reserve(&edit->inverse, edit->inverse.count + ops);
    }
}

static bool blame(Error *error, size_t op) {
    error->has_op = true;
    error->op = op;
    return false;
}

static bool finish_drafts(Edit *edit, Error *error) {
    return apply_drafts(edit, error) || blame(error, edit->ids.count - 1);
}

bool edit_apply(Edit *edit, const Op *op, Error *error) {
    Scene *scene = edit->scene;
    bool goes_on = op->kind == OP_SPLICE && scene_find(scene, op->id) == edit->spliced;
    if (!goes_on && !finish_drafts(edit, error)) {
        return false;
    }
    bool restructured = scene->restructured;
    scene->restructured = false;
    char *id = NULL;
    if (!apply_op(edit, op, &id, error)) {
        scene->restructured = true;
        return blame(error, edit->ids.count);
    }
    // A splice of entries shows only once its draft is applied.
    bool splices_entries = op->kind == OP_SPLICE && op->fields->type == &TYPE_INSTANCES;
    if (scene->restructured || splices_entries) {
        edit->last_restructuring = edit->ids.count;
    }
    scene->restructured |= restructured;
    list_push(&edit->ids, id ? g_ref_string_acquire(id) : NULL);
    return true;
}

// Such an edit is never too large, or a scene that is past a limit could not be cut back in steps.
static bool only_takes_away(const Edit *edit) {
    LIST_EACH (op, &edit->resolved) {
        if (op->kind != OP_REMOVE && op->kind != OP_UNLINK && op->kind != OP_CLEAR) {
            return false;
        }
    }
    return true;
}

static void conclude(Scene *scene) {
    if (scene->restructured) {
        unfolding_update(scene);
    }
    graph_touch(scene);
    graph_spread_changes(scene);
}

static bool check_nodes(const Edit *edit, Error *error) {
    g_auto(Forecast) forecast = {0};
    // Last first, so that the op blamed is the last that touched the node.
    for (size_t i = edit->checks.count; i-- > 0;) {
        const Node *node = edit->checks.items[i].node;
        bool ok = node->destroyed ||
                  (edit->restoring ? field_set_check(node->fields, edit->scene, error) ||
                                         error->kind == ERROR_LIMIT
                                   : forecast_admit(&forecast, node->fields, edit->scene, error));
        if (!ok) {
            return blame(error, edit->checks.items[i].op);
        }
    }
    return true;
}

bool edit_finish(Edit *edit, Error *error) {
    if (!finish_drafts(edit, error) || !check_nodes(edit, error)) {
        return false;
    }
    bool restructured = edit->scene->restructured;
    conclude(edit->scene);
    return !restructured || edit->restoring || only_takes_away(edit) ||
           unfolding_check(edit->scene, &edit->before, error) ||
           blame(error, edit->last_restructuring);
}

void edit_revert(Scene *scene, const OpList *inverse) {
    Edit undoing = {.scene = scene, .restoring = true, .unrecorded = true};
    for (size_t i = inverse->count; i-- > 0;) {
        Error error;
        if (!edit_apply(&undoing, &inverse->items[i], &error)) {
            g_error("an inverse op failed: %s", error.message);
        }
    }
    conclude(scene);
    edit_free(&undoing);
}

void edit_roll_back(Edit *edit) {
    edit_revert(edit->scene, &edit->inverse);
}

OpList edit_brief_inverse(const Edit *edit) {
    OpList ops = {0};
    list_reserve(&ops, edit->inverse.count);
    for (size_t i = edit->inverse.count; i-- > 0;) {
        list_push(&ops, edit->inverse.items[i]);
    }
    LIST_EACH (shortcut, &edit->shortcuts) {
        ops.items[ops.count - 1 - shortcut->inverse] = shortcut->op;
    }
    return ops;
}

void edit_free(Edit *edit) {
    op_list_free(&edit->resolved);
    op_list_free(&edit->inverse);
    LIST_EACH (shortcut, &edit->shortcuts) {
        op_clear(&shortcut->op);
    }
    list_free(&edit->shortcuts);
    LIST_EACH (id, &edit->ids) {
        g_clear_pointer(id, g_ref_string_release);
    }
    list_free(&edit->ids);
    list_free(&edit->checks);
    LIST_EACH (draft, &edit->drafts) {
        draft_clear(draft);
    }
    list_free(&edit->drafts);
}
