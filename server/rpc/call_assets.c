#include "rpc/call_assets.h"

#include "document/fetch.h"
#include "rpc/method.h"

static GHashTable *found_by(Call *call) {
    call->assets.found = call->assets.found ? call->assets.found : asset_references_new();
    return call->assets.found;
}

GHashTable *call_allowed_assets(Call *call) {
    if (!call->session->grant->scenes) {
        return NULL;
    }
    if (call->attachment) {
        g_hash_table_add(found_by(call), resource_retain(call->attachment));
    }
    return found_by(call);
}

void call_assets_expect(Call *call, JsonText ops) {
    wire_list_assets(ops, &call->assets.from_history);
}

// The result of a splice or of a live edit may be in the scene, and not in the store.
static void search_scene(Call *call) {
    g_auto(AssetSet) assets = {0};
    TABLE_EACH (node, call->document->scene->nodes) {
        asset_set_add_fields(&assets, ((const Node *)node)->fields);
    }
    LIST_EACH (asset, &assets.all) {
        g_hash_table_add(found_by(call), resource_retain(*asset));
    }
}

bool call_assets_seek(Call *call, Continuation done) {
    CallAssets *assets = &call->assets;
    if (assets->grant) {
        if (assets->grant->scenes && call->document && !assets->has_searched_scene) {
            assets->has_searched_scene = call->starts_afresh = true;
            search_scene(call);
        }
        return false;
    }
    assets->grant = g_rc_box_acquire(call->session->grant);
    Fetch fetch = {call->server->journal,
                   call->server->resources,
                   assets->from_history,
                   .found = found_by(call),
                   done,
                   call};
    assets->from_history = (Digests){0};
    if (fetch.digests.count == 0) {
        wire_list_assets(call->params_text, &fetch.digests);
        fetch.uploader = assets->grant->id;
        fetch.scenes = (const char *const *)assets->grant->scenes;
    }
    fetch_assets(&fetch);
    return true;
}

void call_assets_clear(CallAssets *assets) {
    g_clear_pointer(&assets->found, g_hash_table_unref);
    list_free(&assets->from_history);
    grant_release(assets->grant);
}
