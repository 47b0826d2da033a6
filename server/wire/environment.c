// An environment is an image's asset, or the name of a built-in one.
#include "base/json_writer.h"
#include "wire/read.h"
#include "wire/write.h"

static const char *const NAMES[] = {[ENVIRONMENT_NONE] = "none", [ENVIRONMENT_STUDIO] = "studio"};

Environment *wire_read_environment(const WireSource *source, const Field *field, JsonText text,
                                   Error *error) {
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(source->lock);
    for (EnvironmentKind kind = 0; kind < G_N_ELEMENTS(NAMES); kind++) {
        if (json_string_is(text, NAMES[kind])) {
            return environment_built_in(source->resources, kind);
        }
    }
    g_autofree char *name = json_read_string(text);
    if (!name || !digest_parse(name, &(Digest){0})) {
        wire_refuse(field, "\"studio\", \"none\", or the asset that asset.put gave for an image",
                    text, error);
        return NULL;
    }
    Asset *image = wire_find_asset(source, name, error);
    Environment *environment = image ? environment_of_image(source->resources, image, error) : NULL;
    resource_release(image);
    if (!environment) {
        error_prefix(error, "%s", field->name);
    }
    return environment;
}

void wire_write_environment(GString *out, const char *key, const Environment *environment) {
    if (environment->image) {
        wire_write_asset(out, key, environment->image);
    } else {
        json_put_string(out, key, NAMES[environment->kind]);
    }
}
