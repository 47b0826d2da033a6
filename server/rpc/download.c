// A piece of an asset, from memory or else from the store.
#include "rpc/state.h"
#include "rpc/transfer.h"
#include "scene/assets.h"

typedef struct {
    Server *server;
    const char *token;
    Digest digest;
    uint64_t start;
    PieceFunction done;
    void *data;

    Grant *grant;
    Asset *asset; // if it is in memory
    bool ok, allowed;
    Error error;
    GBytes *piece;
    uint64_t size;
} Download;

static void read_store(void *data) {
    Download *download = data;
    Store *store = download->server->journal->store;
    const Grant *grant = download->grant;
    download->allowed = !grant->scenes;
    download->ok = download->allowed || store_reaches_asset(store, &download->digest, grant->id,
                                                            (const char *const *)grant->scenes,
                                                            &download->allowed, &download->error);
    if (download->ok && download->allowed && !download->asset) {
        download->ok = store_read_piece(store, &download->digest, download->start, &download->piece,
                                        &download->size, &download->error);
    }
}

// The result of a splice or of a live edit may be in a scene, and not in the store.
static bool is_in_scenes(const Download *download) {
    g_auto(AssetSet) assets = {0};
    for (char **name = download->grant->scenes; *name; name++) {
        const Shelved *shelved = shelf_find(download->server->shelf, *name);
        if (shelved && shelved->document) {
            TABLE_EACH (node, shelved->document->scene->nodes) {
                asset_set_add_fields(&assets, ((const Node *)node)->fields);
            }
        }
    }
    LIST_EACH (asset, &assets.all) {
        if (*asset == download->asset) {
            return true;
        }
    }
    return false;
}

static void finish(void *data) {
    g_autofree Download *download = data;
    if (download->ok && download->asset && (download->allowed || is_in_scenes(download))) {
        GBytes *whole = download->asset->content.bytes;
        download->size = g_bytes_get_size(whole);
        size_t start = MIN(download->start, download->size);
        download->piece = g_bytes_new_from_bytes(whole, start, download->size - start);
    }
    if (download->ok && !download->piece) {
        DigestName name = digest_name(&download->digest);
        download->ok = fail(&download->error, ERROR_NO_ASSET, "there is no asset %s", name.text);
    }
    download->done(download->data, download->piece, download->size,
                   download->ok ? NULL : &download->error);
    g_bytes_unref(download->piece);
    resource_release(download->asset);
    grant_release(download->grant);
}

static void do_nothing(void *download G_GNUC_UNUSED) {
}

static void begin(void *data, const Error *of_others G_GNUC_UNUSED) {
    Download *download = data;
    Server *server = download->server;
    Grant *grant =
        transfer_admit(server, download->token, ROLE_VIEWER, "a download", &download->error);
    if (grant) {
        download->grant = g_rc_box_acquire(grant);
        download->asset = asset_find(server->resources, &download->digest);
    }
    pool_errand(server->pool, LANE_READ, server->loop, grant ? read_store : do_nothing, finish,
                download);
}

void download_piece(Server *server, const char *token, const Digest *digest, uint64_t start,
                    PieceFunction done, void *data) {
    Download *download =
        g_memdup2(&(Download){server, token, *digest, start, done, data}, sizeof *download);
    // It may be on its way to the store.
    Outcome *writing = start == 0 ? journal_latest(server->journal) : NULL;
    if (writing) {
        outcome_await(writing, begin, download);
    } else {
        begin(download, NULL);
    }
}
