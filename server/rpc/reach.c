#include "rpc/reach.h"

#include "scene/inlined.h"
#include "scene/nodes/inline.h"

typedef struct {
    const Server *server;
    const Grant *grant; // NULL allows all
    Missing *missing;
    Outcome *unsaved;
    const Scene *searched; // the last host whose models were noted
    bool is_refused;
} Survey;

static void note_models(Survey *survey, const Scene *scene) {
    TABLE_EACH (node, scene->multipliers) {
        Bundle *files =
            node_type(node) == &TYPE_INLINE ? node_value(node, INLINE_FILES)->bundle : NULL;
        if (files && !library_find(scene->library, files->name.text)) {
            missing_add_model(survey->missing, files, NULL);
        }
    }
}

static bool note_source(void *data, const Scene *host, const char *name) {
    Survey *survey = data;
    const Scene *loaded = library_find(host->library, name);
    Digest digest;
    if (digest_parse(name, &digest)) {
        if (!loaded && survey->missing && survey->searched != host) {
            survey->searched = host;
            note_models(survey, host);
        }
    } else if (survey->grant && !grant_covers(survey->grant, name)) {
        survey->is_refused = true;
    } else {
        const Shelved *shelved = shelf_find(survey->server->shelf, name);
        Outcome *unsaved = shelved && loaded ? shelved->document->ledger->unsaved : NULL;
        if (unsaved && (!survey->unsaved || unsaved->order > survey->unsaved->order)) {
            survey->unsaved = unsaved;
        }
        if (shelved && !loaded && survey->missing) {
            list_push(&survey->missing->scenes, g_strdup(name));
        }
    }
    return !survey->is_refused;
}

static bool survey_from(Survey *survey, const Scene *scene, Error *error) {
    inlined_walk(scene, note_source, survey);
    return !survey->is_refused ||
           fail(error, ERROR_FORBIDDEN,
                "the scene inlines one that this token does not cover; remove the inline, or "
                "use a token for both");
}

bool reach_survey(const Server *server, const Document *document, const Grant *grant,
                  Outcome **unsaved, Missing *missing, Error *error) {
    Survey survey = {server, grant, missing, .unsaved = document->ledger->unsaved};
    bool ok = survey_from(&survey, document->scene, error);
    *unsaved = survey.unsaved;
    return ok;
}

// The nodes whose own fields the edit has set, as a set.
static GHashTable *aimed_inlines(const Edit *edit) {
    GHashTable *nodes = g_hash_table_new(NULL, NULL);
    LIST_EACH (op, &edit->resolved) {
        if (op->fields && op->fields->type == &TYPE_INLINE &&
            (op->fields->mask | op->unset) & OWN_FIELDS) {
            g_hash_table_add(nodes, scene_find(edit->scene, op->id));
        }
    }
    return nodes;
}

static bool admit_inline(Survey *survey, const PendingCheck *check, Error *error) {
    const char *name = node_value(check->node, INLINE_SCENE)->text;
    Bundle *files = node_value(check->node, INLINE_FILES)->bundle;
    const Scene *model = files ? library_find(survey->server->library, files->name.text) : NULL;
    if (files && !model) {
        missing_add_model(survey->missing, files, &check->op);
    }
    // A diorama file may hold inlines of its own.
    if ((!name || grant_covers(survey->grant, name)) &&
        (!model || survey_from(survey, model, error))) {
        return true;
    }
    error_set(error, ERROR_FORBIDDEN,
              "this token does not cover the scene that the inline would show");
    error_set_field(error, files ? "files" : "scene");
    error->has_op = true;
    error->op = check->op;
    return false;
}

bool reach_admit(const Server *server, const Edit *edit, const Grant *grant, Missing *missing,
                 Error *error) {
    g_autoptr(GHashTable) aimed =
        g_hash_table_size(edit->scene->inlined) > 0 ? aimed_inlines(edit) : NULL;
    if (!aimed || g_hash_table_size(aimed) == 0) {
        return true;
    }
    Survey survey = {server, grant, missing};
    LIST_EACH (check, &edit->checks) {
        if (node_type(check->node) == &TYPE_INLINE && g_hash_table_contains(aimed, check->node) &&
            !admit_inline(&survey, check, error)) {
            missing_forget(missing);
            return false;
        }
    }
    survey_from(&(Survey){server, NULL, missing}, edit->scene, error);
    return missing_is_empty(missing) || fail(error, ERROR_NOT_FOUND, "an inline is not loaded");
}
