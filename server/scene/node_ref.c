#include "scene/node_ref.h"

#include <string.h>

bool node_ref_push(NodeRef *ref, const char *text) {
    const char *mark = strchr(text, '#');
    guint64 place = 1;
    if (mark && !g_ascii_string_to_unsigned(mark + 1, 10, 1, UINT32_MAX, &place, NULL)) {
        return false;
    }
    list_push(&ref->steps, (Step){g_strndup(text, strcspn(text, "#")), (uint32_t)place});
    return is_node_id(list_last(&ref->steps)->id);
}

void node_ref_clear(NodeRef *ref) {
    LIST_EACH (step, &ref->steps) {
        g_free(step->id);
    }
    list_free(&ref->steps);
}

Node *node_ref_resolve(const NodeRef *ref, const Scene *scene, Error *error) {
    Node *node = NULL;
    LIST_EACH (step, &ref->steps) {
        const Node *parent = node;
        node = scene_need(scene, step->id, error);
        if (!node) {
            return NULL;
        }
        if (parent && !node_link_under(node, parent, step->place)) {
            StepName name = step_name(step->id, step->place);
            error_set(error, ERROR_NOT_FOUND, "there is no such path: '%s' is not a child of '%s'",
                      name.text, parent->id);
            return NULL;
        }
    }
    return node;
}

StepName step_name(const char *id, uint32_t place) {
    StepName name;
    size_t length = g_strlcpy(name.text, id, sizeof name.text);
    if (place > 1) {
        g_snprintf(name.text + length, sizeof name.text - length, "#%u", place);
    }
    return name;
}
