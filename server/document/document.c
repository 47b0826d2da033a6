#include "document/document.h"

#include "base/json_writer.h"
#include "wire/op_list.h"
#include "wire/ops.h"

JsonText revision_ops_json(Revision *revision) {
    if (!revision->ops_json) {
        revision->ops_json = g_string_new(NULL);
        wire_write_ops(revision->ops_json, NULL, revision->ops);
    }
    return (JsonText){revision->ops_json->str, revision->ops_json->len};
}

Document *document_new(const char *name, Resources *resources, const Limits *limits, Pool *pool) {
    Document *document = g_new(Document, 1);
    *document = (Document){g_strdup(name), g_uuid_string_random(),
                           .scene = scene_new(resources, limits), .pool = pool};
    document->flat = flat_new(document->scene);
    return document;
}

void document_free(Document *document) {
    for (Watcher *watcher; (watcher = g_queue_peek_head(&document->watchers));) {
        watcher->deleted(watcher->owner);
    }
    flat_free(document->flat);
    scene_free(document->scene);
    g_free(document->name);
    g_free(document->epoch);
    g_free(document);
}

void document_watch(Document *document, Watcher *watcher) {
    watcher->place = (GList){.data = watcher};
    g_queue_push_tail_link(&document->watchers, &watcher->place);
}

void document_unwatch(Document *document, Watcher *watcher) {
    g_queue_unlink(&document->watchers, &watcher->place);
}

static void announce(Document *document, const Proposal *proposal, const Edit *edit) {
    Revision revision = {++document->rev, proposal->actor, proposal->label, proposal->gesture,
                         &edit->resolved};
    for (GList *place = document->watchers.head; place; place = place->next) {
        const Watcher *watcher = place->data;
        watcher->changed(watcher->owner, &revision);
    }
    if (revision.ops_json) {
        g_string_free(revision.ops_json, true);
    }
}

bool document_edit(Document *document, const Proposal *proposal, GString *ids, Error *error) {
    Edit edit = edit_begin(document->scene);
    bool ok = wire_apply_ops(&edit, document->pool, proposal->attachment, proposal->ops, error) &&
              edit_finish(&edit, error);
    if (!ok) {
        edit_roll_back(&edit);
    }
    // Also after a rollback, which has replaced the links and nodes that it put back.
    flat_update(document->flat);
    if (ok) {
        announce(document, proposal, &edit);
    }
    for (size_t i = 0; ok && ids && i < edit.ids.count; i++) {
        json_put_string(ids, NULL, edit.ids.items[i]);
    }
    edit_free(&edit);
    return ok;
}

bool document_furnish(Document *document, JsonText ops, Error *error) {
    bool ok = document_edit(document, &(Proposal){ops}, NULL, error);
    document->rev = 0;
    return ok;
}
