// The values that name whole assets: a sound, a font, a model's files.
#include "base/json_writer.h"
#include "wire/read.h"
#include "wire/write.h"

Asset *wire_find_asset(const WireSource *source, const char *name, Error *error) {
    Digest digest;
    if (!digest_parse(name, &digest)) {
        error_set(error, ERROR_INVALID,
                  "'%.80s' is not an asset: asset.put gives \"sha256:\" and 64 hex digits", name);
        return NULL;
    }
    Asset *asset = asset_find(source->resources, &digest);
    if (asset && (!source->allowed || g_hash_table_contains(source->allowed, asset))) {
        return asset;
    }
    resource_release(asset);
    error_set(error, ERROR_NO_ASSET, "there is no asset %s; upload it with asset.put", name);
    return NULL;
}

static void list_names(JsonText text, GHashTable *seen, Digests *digests) {
    if (json_is_array(text) || json_is_object(text)) {
        for (JsonCursor entry = json_cursor(text); json_next(&entry);) {
            list_names(entry.value, seen, digests);
        }
        return;
    }
    g_autofree char *name = text.size > 2 * sizeof(Digest) ? json_read_string(text) : NULL;
    Digest digest;
    if (name && digest_parse(name, &digest) && g_hash_table_add(seen, g_steal_pointer(&name))) {
        list_push(digests, digest);
    }
}

void wire_list_assets(JsonText text, Digests *digests) {
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    list_names(text, seen, digests);
}

Asset *wire_read_asset(const WireSource *source, const Field *field, JsonText text, Error *error) {
    g_autofree char *name = json_read_string(text);
    if (!name) {
        wire_refuse(field, "an asset, such as \"sha256:...\"", text, error);
        return NULL;
    }
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(source->lock);
    Asset *asset = wire_find_asset(source, name, error);
    if (!asset) {
        error_prefix(error, "%.200s", field->name);
    }
    return asset;
}

Font *wire_read_font(const WireSource *source, const Field *field, JsonText text, Error *error) {
    Asset *file = wire_read_asset(source, field, text, error);
    if (!file) {
        return NULL;
    }
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(source->lock);
    Font *font = font_get(source->resources, file, error);
    resource_release(file);
    if (!font) {
        error_prefix(error, "%s", field->name);
    }
    return font;
}

static bool add_files(const WireSource *source, JsonText text, Bundle *bundle, Error *error) {
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    for (JsonCursor member = json_cursor(text); json_next(&member);) {
        list_push(&bundle->files, (BundleFile){json_read_string(member.key)});
        BundleFile *file = list_last(&bundle->files);
        if (!g_hash_table_add(names, file->name)) {
            return fail(error, ERROR_INVALID, "the file '%.200s' is given twice", file->name);
        }
        file->asset = wire_read_asset(source, &(Field){file->name}, member.value, error);
        if (!file->asset) {
            return false;
        }
    }
    return true;
}

Bundle *wire_read_files(const WireSource *source, const Field *field, JsonText text, Error *error) {
    if (!json_is_object(text)) {
        wire_refuse(field, "an object such as {\"model.glb\": \"sha256:...\"}", text, error);
        return NULL;
    }
    Bundle *bundle = bundle_new();
    if (!add_files(source, text, bundle, error)) {
        bundle_release(bundle);
        return NULL;
    }
    bundle_seal(bundle);
    return bundle;
}

void wire_write_asset(GString *out, const char *key, const Asset *asset) {
    DigestName name = digest_name(&asset->content.digest);
    json_put_string(out, key, name.text);
}

void wire_write_files(GString *out, const char *key, const Bundle *files) {
    json_open_object(out, key);
    LIST_EACH (file, &files->files) {
        wire_write_asset(out, file->name, file->asset);
    }
    json_close_object(out);
}
