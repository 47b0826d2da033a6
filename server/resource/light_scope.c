#include "resource/light_scope.h"

static void clear_scope(void *scope) {
    resource_release(((LightScope *)scope)->outer);
}

static const ResourceKind LIGHT_SCOPE = {sizeof(LightScope), clear_scope};

LightScope *light_scope_get(Resources *resources, const LightScope *outer, const void *light) {
    const void *key[] = {outer, light};
    LightScope *scope = resource_find(resources, &LIGHT_SCOPE, key, sizeof key);
    if (!scope) {
        scope = resource_add(resources, &LIGHT_SCOPE, key, sizeof key);
        scope->outer = resource_retain(outer);
        scope->light = light;
    }
    return scope;
}
