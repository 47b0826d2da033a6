// Applies ops to a scene, all or none. This is the only way in which a scene changes.
//
//     Edit edit = edit_begin(scene);
//     if (!(edit_apply(&edit, &op, error) && ... && edit_finish(&edit, error))) {
//         edit_roll_back(&edit);
//     }
//     edit_free(&edit);
//
// Ops come one at a time because reading one needs the scene as the earlier ones left it.
#pragma once

#include "scene/op.h"
#include "scene/scene.h"
#include "scene/splice.h"

typedef struct {
    Node *node;
    size_t op;
} PendingCheck;

// A splice that does what one of the inverse's `set` ops does, without the whole old array.
typedef struct {
    size_t inverse;
    Op op;
} Shortcut;

typedef struct {
    Scene *scene;
    // What was done, with every choice filled in. It has no `move` and no `copy`.
    OpList resolved;
    // What undoes it, when applied last to first.
    OpList inverse;
    LIST(Shortcut) shortcuts; // in the inverse's order
    // For each op applied, the node that it made or acted on; NULL for `clear`.
    LIST(char *) ids;

    LIST(PendingCheck) checks;
    // A run of splices on one node reaches it when another op comes, or the edit finishes.
    Node *spliced;
    LIST(Draft) drafts;
    Unfolded before;
    size_t last_restructuring; // the op to blame if the scene has grown too large
    bool restoring;            // it was accepted before, so no limit applies and nothing is stamped
    bool unrecorded; // nothing goes into `resolved` or `inverse`, so it cannot be rolled back
} Edit;

Edit edit_begin(Scene *scene);

// Makes room for so many more ops at once.
void edit_expect(Edit *edit, size_t ops);

// On failure `error` names the op, and the edit must be rolled back.
bool edit_apply(Edit *edit, const Op *op, Error *error);
bool edit_finish(Edit *edit, Error *error);

// Puts the scene back as it was. Also for an edit that has finished.
void edit_roll_back(Edit *edit);
// The same, from the inverse of the latest edit.
void edit_revert(Scene *scene, const OpList *inverse);

// The inverse in the order of applying it, and with its shortcuts taken. It borrows from the edit,
// so free it with list_free.
OpList edit_brief_inverse(const Edit *edit);
void edit_free(Edit *edit);
