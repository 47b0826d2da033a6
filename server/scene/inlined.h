// Walks the scenes and models that a scene inlines, directly or not.
#pragma once

#include "scene/scene.h"

// `host` names it. Returns whether to go on to what it inlines in turn, if it is loaded.
typedef bool (*InlinedVisit)(void *data, const Scene *host, const char *name);

// Visits each name once, so cycles end.
void inlined_walk(const Scene *scene, InlinedVisit visit, void *data);
