// Who the client is, and what the server is.
#include <string.h>

#include "formats/import.h"
#include "rpc/method.h"

enum { SHORTEST_RESUME = 32 };

static const Field TOKEN = {"token", FIELD_TEXT, "Needed if the server has one."};
static const Field NAME = {"name", FIELD_TEXT,
                           "What the client calls itself, in history and presence.",
                           .size = LIMIT_TAG_BYTES};
static const Field RESUME = {"resume", FIELD_TEXT,
                             "The secret from an earlier hello, to be the same actor again."};

static bool hello(Call *call, Error *error) {
    Session *session = call->session;
    const char *token = call_get(call, TOKEN.name)->text,
               *resume = call_get(call, RESUME.name)->text;
    Grant *grant = token ? grants_find(&call->server->grants, token) : session->grant;
    if (grant->role == ROLE_STRANGER || grant_has_expired(grant)) {
        return fail(error, ERROR_FORBIDDEN, "%s",
                    token ? "the token is wrong, revoked or expired" : "this server needs a token");
    }
    if (resume && strlen(resume) < SHORTEST_RESUME) {
        return fail_field(error, RESUME.name, "resume must be what an earlier hello returned");
    }
    session_set_grant(session, grant);
    if (call_has(call, NAME.name)) {
        g_free(session->name);
        session->name = g_strdup(call_get(call, NAME.name)->text);
    }
    if (resume) {
        session_become(session, resume);
    }
    json_put_string(call->result, "actor", session->actor);
    json_put_string(call->result, "resume", session->resume);
    json_put_string(call->result, "role", ROLE_NAMES[grant->role]);
    if (grant->scenes) {
        json_put_strings(call->result, "scenes", (const char *const *)grant->scenes);
    }
    return true;
}

const Method METHOD_HELLO = {
    .name = "session.hello",
    .doc = "Authenticates, and says who the client is. Optional when there is no token.",
    .role = ROLE_STRANGER,
    .params = FIELD_TABLE(&TOKEN, &NAME, &RESUME),
    .result = "Hello",
    .run = hello,
    .writes = true, // the edits behind it depend on it
};

static void put_device(GString *out, const DeviceInfo *device) {
    json_put_string(out, "renderer", device->name);
    json_put_bool(out, "software", device->software);
    json_open_object(out, "device");
    json_put_number(out, "index", device->index);
    json_put_string(out, "vendor", device->vendor);
    json_put_string(out, "opengl", device->version);
    json_put_given_string(out, "uuid", *device->uuid ? device->uuid : NULL);
    json_put_given_string(out, "pci_address", *device->pci_address ? device->pci_address : NULL);
    json_put_bool(out, "gpu_unused", device->gpu_is_unused);
    json_close_object(out);
}

static bool info(Call *call, Error *error G_GNUC_UNUSED) {
    GString *out = call->result;
    const Limits *limits = call->server->options.limits;
    json_put_string(out, "version", DIORAMA_VERSION);
    put_device(out, server_device(call->server));
    json_put_number(out, "time", scene_clock());
    json_put_strings(out, "codecs", (const char *const[]){"h264", "jpeg", "png", NULL});
    json_put_strings(out, "formats", IMPORT_FORMATS);
    json_open_object(out, "limits");
#define WRITE_LIMIT(name, initial) json_put_number(out, #name, (double)limits->name);
    LIMIT_TABLE(WRITE_LIMIT)
    json_close_object(out);
    return true;
}

const Method METHOD_INFO = {
    .name = "server.info",
    .doc = "The server's version, device, clock and limits.",
    .role = ROLE_VIEWER,
    .result = "ServerInfo",
    .run = info,
};
