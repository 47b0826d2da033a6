// GET /scenes/NAME/render.png, or .jpg.
#include <string.h>

#include "base/json_writer.h"
#include "routes/errand.h"
#include "routes/render_words.h"
#include "rpc/reply.h"

static bool wants_jpeg(const Errand *errand) {
    return g_str_has_suffix(errand->request->path, ".jpg");
}

static GString *new_params(const Errand *errand) {
    const char *start = errand->request->path + strlen("/scenes/");
    g_autofree char *scene = g_strndup(start, (size_t)(strrchr(start, '/') - start));
    GString *params = g_string_new("{");
    json_put_string(params, "scene", scene);
    return params;
}

static void call(Errand *errand, const char *method, GString *params,
                 void (*answered)(Errand *errand)) {
    json_close_object(params);
    g_autoptr(GBytes) message = g_string_free_to_bytes(request_write(1, method, params->str));
    errand->answered = answered;
    errand_send(errand, message, false);
}

// Responds if it is an error.
static bool take_result(Errand *errand, JsonText *result) {
    Error error;
    if (!reply_read(errand->reply, result, &error)) {
        route_refuse(errand->service, errand->peer, errand->request, &error);
        return false;
    }
    return true;
}

static void send_picture(Errand *errand) {
    JsonText result;
    if (take_result(errand, &result)) {
        JsonText rev = json_member(result, "rev");
        Response response = {HTTP_STATUS_OK,
                             .type = wants_jpeg(errand) ? "image/jpeg" : "image/png",
                             .body = g_bytes_ref(errand->attachment)};
        response_add_header(&response, "Cache-Control", "no-store");
        response_add_header(&response, "Diorama-Rev", "%.*s", (int)rev.size, rev.start);
        peer_respond(errand->peer, &response);
    }
}

static bool write_params(const Errand *errand, bool z_is_up, GString *params, Error *error) {
    GHashTable *query = errand->request->query;
    if (g_hash_table_contains(query, "outputs") || g_hash_table_contains(query, "color_format") ||
        g_hash_table_contains(query, "scene")) {
        return fail(error, ERROR_INVALID,
                    "the path gives the scene and the format; for other outputs, POST scene.render "
                    "to /rpc");
    }
    if (wants_jpeg(errand)) {
        json_put_string(params, "color_format", "jpeg");
    }
    // "_" is for a page to make the address a new one.
    const char *const ignored[] = {"token", "_", NULL};
    g_autoptr(GList) names = g_hash_table_get_keys(query);
    for (const GList *name = names; name; name = name->next) {
        if (!g_strv_contains(ignored, name->data) && !render_words_check_name(name->data, error)) {
            return false;
        }
    }
    return render_words_write(params, query, ignored, z_is_up, error);
}

static void render(Errand *errand, bool z_is_up) {
    g_autoptr(GString) params = new_params(errand);
    Error error;
    if (write_params(errand, z_is_up, params, &error)) {
        call(errand, "scene.render", params, send_picture);
    } else {
        route_refuse(errand->service, errand->peer, errand->request, &error);
    }
}

static void render_upright(Errand *errand) {
    JsonText root;
    if (take_result(errand, &root)) {
        render(errand, render_words_z_is_up(root));
    }
}

static void start(void *data) {
    Errand *errand = data;
    if (g_hash_table_contains(errand->request->query, "view")) {
        g_autoptr(GString) params = new_params(errand);
        json_put_string(params, "id", "root");
        call(errand, "node.get", params, render_upright);
    } else {
        render(errand, false);
    }
}

static void end(void *errand) {
    errand_clear(errand);
    g_free(errand);
}

void serve_render(void *data, Peer *peer, const Request *request) {
    const Service *service = data;
    if (server_role_of(service->server, request_token(request)) == ROLE_STRANGER) {
        Error error;
        grants_refuse_stranger(request_token(request) != NULL, &error);
        route_refuse(service, peer, request, &error);
        return;
    }
    Errand *errand = g_memdup2(&(Errand){service, peer, request}, sizeof *errand);
    peer_attend(peer, (Attendant){errand, .complete = start, .end = end});
}
