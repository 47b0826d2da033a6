// A texture is an asset's name, or an object that also says how to sample it.
#include "base/json_writer.h"
#include "wire/read.h"
#include "wire/write.h"

static const char *const WRAPS[] = {"repeat", "clamp", "mirror", NULL};

enum {
    ASSET,
    WRAP_U,
    WRAP_V,
    FILTER,
    MIPMAPS,
    OFFSET,
    ROTATION,
    SCALE,
    STRENGTH,
    UV_SET,
    KEY_COUNT
};

static const Field KEYS[KEY_COUNT] = {
    {"asset", FIELD_TEXT, "A PNG, JPEG, BMP, WebP, TGA, SGI or Radiance HDR image.",
     .required = true},
    {"wrap_u", FIELD_CHOICE, "What lies beyond its left and right edges.", .choices = WRAPS},
    {"wrap_v", FIELD_CHOICE, "What lies beyond its top and bottom edges.", .choices = WRAPS},
    {"filter", FIELD_CHOICE, "Whether texels are blended.", CHOICES("linear", "nearest")},
    {"mipmaps", FIELD_BOOLEAN, "Whether it is smoothed when seen small.", .initial.boolean = true},
    {"offset", FIELD_VECTOR, "Added to UVs, after scale and rotation.", .size = 2},
    {"rotation", FIELD_NUMBER, "Turns UVs about their origin, in degrees, as glTF does."},
    {"scale", FIELD_VECTOR, "Multiplies UVs.", .size = 2, .initial.numbers = {1, 1}},
    {"strength", FIELD_NUMBER, "For normal and occlusion textures.", .initial.number = 1},
    {"uv_set", FIELD_INTEGER, "0 lays it on by a mesh's uvs, and 1 by its uvs2.", .range = {0, 1}},
};

const FieldTable TEXTURE_KEYS =
    FIELD_TABLE(&KEYS[ASSET], &KEYS[WRAP_U], &KEYS[WRAP_V], &KEYS[FILTER], &KEYS[MIPMAPS],
                &KEYS[OFFSET], &KEYS[ROTATION], &KEYS[SCALE], &KEYS[STRENGTH], &KEYS[UV_SET]);

static Sampling sampling_of(const Members *members) {
    const double *offset = members_get(members, "offset")->numbers;
    const double *scale = members_get(members, "scale")->numbers;
    return (Sampling){members_get(members, "wrap_u")->choice,
                      members_get(members, "wrap_v")->choice,
                      members_get(members, "filter")->choice,
                      members_get(members, "mipmaps")->boolean,
                      {offset[0], offset[1]},
                      members_get(members, "rotation")->number,
                      {scale[0], scale[1]},
                      members_get(members, "strength")->number,
                      (int64_t)members_get(members, "uv_set")->number};
}

Texture *wire_read_texture(const WireSource *source, const Field *field, JsonText text,
                           Error *error) {
    g_autofree char *name = json_read_string(text);
    if (!name && !json_is_object(text)) {
        wire_refuse(field, "an image's asset, or an object with one", text, error);
        return NULL;
    }
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(source->lock);
    g_auto(Members) members = {.table = TEXTURE_KEYS};
    Asset *image =
        name || wire_read_members(source, TEXTURE_KEYS, "key", text, &members, error)
            ? wire_find_asset(source, name ? name : members_get(&members, "asset")->text, error)
            : NULL;
    Sampling sampling = sampling_of(&members);
    Texture *texture = image && asset_check_image(image, error)
                           ? texture_get(source->resources, image, &sampling)
                           : NULL;
    resource_release(image);
    if (!texture) {
        error_prefix(error, "%s", field->name);
    }
    return texture;
}

void wire_write_texture(GString *out, const char *key, const Texture *texture) {
    const Sampling *sampling = &texture->sampling;
    const Value values[KEY_COUNT] = {
        [WRAP_U].choice = sampling->wrap_u,
        [WRAP_V].choice = sampling->wrap_v,
        [FILTER].choice = sampling->filter,
        [MIPMAPS].boolean = sampling->mipmaps,
        [OFFSET].numbers = {sampling->offset[0], sampling->offset[1]},
        [ROTATION].number = sampling->rotation,
        [SCALE].numbers = {sampling->scale[0], sampling->scale[1]},
        [STRENGTH].number = sampling->strength,
        [UV_SET].number = (double)sampling->uv_set,
    };
    g_autoptr(GString) unusual = g_string_new(NULL);
    for (size_t i = ASSET + 1; i < KEY_COUNT; i++) {
        const Value *usual = &KEYS[i].initial;
        bool differs = KEYS[i].kind == FIELD_CHOICE ? values[i].choice != usual->choice
                       : KEYS[i].kind == FIELD_BOOLEAN
                           ? values[i].boolean != usual->boolean
                           : values[i].numbers[0] != usual->numbers[0] ||
                                 values[i].numbers[1] != usual->numbers[1];
        if (differs) {
            wire_write_value(unusual, KEYS[i].name, &KEYS[i], &values[i]);
        }
    }
    DigestName name = digest_name(&texture->image->content.digest);
    if (unusual->len == 0) {
        json_put_string(out, key, name.text);
        return;
    }
    json_open_object(out, key);
    json_put_string(out, KEYS[ASSET].name, name.text);
    json_put_text(out, NULL, (JsonText){unusual->str, unusual->len});
    json_close_object(out);
}
