#include "resource/environment.h"

static void clear_environment(void *self) {
    Environment *environment = self;
    resource_release(environment->image);
    panorama_free(environment->prepared);
    pthread_mutex_destroy(&environment->lock);
}

static const ResourceKind ENVIRONMENT = {sizeof(Environment), clear_environment};

static Environment *add(Resources *resources, EnvironmentKind kind, const void *key, size_t size) {
    Environment *environment = resource_add(resources, &ENVIRONMENT, key, size);
    environment->kind = kind;
    pthread_mutex_init(&environment->lock, NULL);
    return environment;
}

Environment *environment_built_in(Resources *resources, EnvironmentKind kind) {
    Environment *known = resource_find(resources, &ENVIRONMENT, &kind, sizeof kind);
    return known ? known : add(resources, kind, &kind, sizeof kind);
}

Environment *environment_of_image(Resources *resources, Asset *image, Error *error) {
    const Digest *digest = &image->content.digest;
    Environment *environment = resource_find(resources, &ENVIRONMENT, digest, sizeof *digest);
    if (!environment) {
        if (!asset_check_image(image, error) ||
            !resources_have_room(resources, PANORAMA_BLURRED_BYTES, error)) {
            return NULL;
        }
        environment = add(resources, ENVIRONMENT_IMAGE, digest, sizeof *digest);
        environment->image = resource_retain(image);
        resource_charge(environment, PANORAMA_BLURRED_BYTES);
    }
    // Else a run of renders that each name it in their overrides would each filter it anew.
    resources_stop_keeping(resources, environment);
    resources_keep(resources, environment);
    return environment;
}

void environment_prepare(Environment *environment, Pool *pool, Lane lane) {
    pthread_mutex_lock(&environment->lock);
    if (!environment->prepared && !environment->is_on_device) {
        environment->prepared = panorama_new(environment->image->content.bytes, pool, lane);
    }
    pthread_mutex_unlock(&environment->lock);
}

void environment_mark_on_device(Environment *environment) {
    environment->is_on_device = true;
    panorama_free(atomic_exchange(&environment->prepared, NULL));
}

bool surroundings_equal(const Surroundings *a, const Surroundings *b) {
    return a->environment == b->environment && a->intensity == b->intensity &&
           a->rotation == b->rotation && a->visible == b->visible && a->blur == b->blur;
}
