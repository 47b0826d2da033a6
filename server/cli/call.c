// `diorama call`: one method of a running server, for shell scripts.
#include <string.h>

#include "base/message.h"
#include "cli/commands.h"
#include "cli/files.h"
#include "cli/local.h"
#include "cli/remote.h"
#include "formats/reader/text.h"
#include "rpc/reply.h"

#define DEFAULT_URL "http://" DEFAULT_HOST ":" G_STRINGIFY(DEFAULT_PORT)

static const char DETAILS[] =
    "JSON is the parameters: an object, - for standard input, or @FILE. The result is printed\n"
    "as one line of JSON, and an error's message goes to standard error.\n"
    "\nExamples:\n"
    "  diorama call scene.list\n"
    "  diorama call scene.create '{\"scene\": \"demo\", \"template\": \"studio\"}'\n"
    "  diorama call scene.edit - < edit.json\n"
    "  diorama call asset.put --attach lamp.glb\n"
    "  diorama call scene.render '{\"scene\": \"demo\"}' -o demo.png\n"
    "\nExit codes: 0 done, 1 cannot write, 2 a bad option or JSON, 3 an input cannot be read,\n"
    "4 the method failed, 5 no Diorama server answered, 6 the token does not allow it.";

typedef struct {
    Remote remote;
    char **operands;
    char *attach, *output;
    GBytes *params, *attachment;
    Answer answer;
} Order;

static void order_clear(Order *order) {
    g_free(order->remote.address);
    g_free(order->remote.token);
    g_free(order->remote.authority);
    g_strfreev(order->operands);
    g_free(order->attach);
    g_free(order->output);
    g_bytes_unref(order->params);
    g_bytes_unref(order->attachment);
    g_bytes_unref(order->answer.body);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Order, order_clear)

static bool parse(Order *order, int argc, char **argv, Error *error) {
    g_autofree char *token_file = NULL;
    const GOptionEntry entries[] = {
        {"url", 0, 0, G_OPTION_ARG_STRING, &order->remote.address, "The server (" DEFAULT_URL ")",
         "URL"},
        {"token", 0, 0, G_OPTION_ARG_STRING, &order->remote.token,
         "Its token; other users can see the option, but not the variable", "TOKEN"},
        TOKEN_FILE_OPTION(&token_file),
        {"ca", 0, 0, G_OPTION_ARG_FILENAME, &order->remote.authority,
         "Trust the certificates in this PEM file, and no others", "FILE"},
        {"attach", 'a', 0, G_OPTION_ARG_FILENAME, &order->attach,
         "Send this file, or - for standard input, as the attachment", "FILE"},
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &order->output,
         "Save the reply's attachment here; - prints it in place of the result", "FILE"},
        {0},
    };
    const Usage usage = {"METHOD [JSON]",
                         "Calls one method of a running server.",
                         DETAILS,
                         entries,
                         2,
                         (const char *const[]){"token token-file", NULL}};
    if (!parse_options(&usage, argc, argv, &order->operands, error)) {
        return false;
    }
    if (!order->operands[0]) {
        return fail(error, ERROR_INVALID, "name a method; rpc.discover lists them");
    }
    if (g_strcmp0(order->operands[1], "-") == 0 && g_strcmp0(order->attach, "-") == 0) {
        return fail(error, ERROR_INVALID,
                    "standard input cannot be both the JSON and the attachment");
    }
    order->remote.address = order->remote.address ? order->remote.address : g_strdup(DEFAULT_URL);
    return read_token_file(token_file, &order->remote.token, error) &&
           remote_tidy(&order->remote, error);
}

static bool read_inputs(Order *order, Error *error) {
    const char *json = order->operands[1] ? order->operands[1] : "{}";
    g_autoptr(GBytes) saved = *json == '@'             ? file_read(json + 1, error)
                              : g_str_equal(json, "-") ? file_read(json, error)
                                                       : g_bytes_new_static(json, strlen(json));
    order->params = saved ? text_decode(saved) : NULL;
    return saved && (!order->attach || (order->attachment = file_read(order->attach, error)));
}

static JsonText text_of(GBytes *bytes) {
    return g_bytes_get_size(bytes) > 0
               ? (JsonText){g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)}
               : (JsonText){"", 0};
}

static GString *write_request(const Order *order, Error *error) {
    JsonText params = text_of(order->params);
    if (!json_check(&params, error) ||
        !(json_is_object(params) || fail(error, ERROR_INVALID, "they must be a JSON object"))) {
        error_prefix(error, "the parameters");
        return NULL;
    }
    g_autofree char *text = g_strndup(params.start, params.size);
    return request_write(1, order->operands[0], text);
}

// An upload has a route of its own, which takes larger ones than a message can hold.
static bool is_upload(const Order *order) {
    return order->attachment && g_str_equal(order->operands[0], "asset.put") && !order->operands[1];
}

static bool post(Order *order, GString *request, Error *error) {
    if (is_upload(order)) {
        g_string_truncate(request, 0);
    } else if (order->attachment) {
        message_make_head(request);
    }
    return remote_post(&order->remote, is_upload(order) ? "/assets" : "/rpc", request,
                       order->attachment, &order->answer, error);
}

// False if it is not what a Diorama server answers a call with.
static bool unpack(const Order *order, Reply *reply) {
    const Answer *answer = &order->answer;
    JsonText json = text_of(answer->body);
    if ((answer->is_binary &&
         !message_split(answer->body, &json, &reply->attachment, &(Error){0})) ||
        !json_check(&json, &(Error){0}) || !json_is_object(json)) {
        return false;
    }
    reply->json = g_string_new_len(json.start, (gssize)json.size);
    if (is_upload(order) && json_member(json, "asset").start) {
        g_string_append_c(g_string_prepend(reply->json, "{\"result\":"), '}');
        return true;
    }
    return json_member(json, "jsonrpc").start != NULL;
}

static int status_of(const Answer *answer, int otherwise) {
    return answer->status == 401 || answer->status == 403 ? EXIT_FORBIDDEN : otherwise;
}

static int refuse_answer(const Order *order, Error *error) {
    JsonText body = text_of(order->answer.body);
    g_autofree char *start = g_strndup(body.start, MIN(body.size, 200));
    error_set(error, ERROR_INTERNAL, "%s answered with HTTP %ld and no reply: %s",
              order->remote.address, order->answer.status, g_strstrip(start));
    return status_of(&order->answer, EXIT_UNREACHABLE);
}

// Its kind, field and op are for the script, so they are not left out.
static void add_details(const Reply *reply, Error *error) {
    JsonText problem = json_member((JsonText){reply->json->str, reply->json->len}, "error");
    JsonText data = json_is_object(problem) ? json_member(problem, "data") : (JsonText){0};
    g_autofree char *message = g_strdup(error->message);
    if (data.start) {
        error_set(error, error->kind, "%s %.*s", message, (int)data.size, data.start);
    }
}

static bool deliver(const Order *order, const Reply *reply, Error *error) {
    if (order->output && reply->attachment &&
        !file_write(order->output, NULL, reply->attachment, error)) {
        return false;
    }
    if (reply->attachment && !order->output) {
        say("%s: the reply has an attachment of %zu bytes; -o FILE saves it", g_get_prgname(),
            g_bytes_get_size(reply->attachment));
    } else if (order->output && !reply->attachment) {
        say("%s: the reply has no attachment to save", g_get_prgname());
    }
    g_autoptr(GString) line = g_string_new_len(reply->result.start, (gssize)reply->result.size);
    // In JSON these are only ever space.
    g_strdelimit(line->str, "\r\n", ' ');
    g_autoptr(GBytes) end = g_bytes_new_static("\n", 1);
    return (reply->attachment && g_strcmp0(order->output, "-") == 0) ||
           file_write("-", line, end, error);
}

static int run(Order *order, int argc, char **argv, Error *error) {
    if (!parse(order, argc, argv, error)) {
        return EXIT_USAGE;
    }
    if (!read_inputs(order, error)) {
        return EXIT_INPUT;
    }
    g_autoptr(GString) request = write_request(order, error);
    if (!request) {
        return EXIT_USAGE;
    }
    if (order->output && !file_check_writable(order->output, error)) {
        return EXIT_FAILURE;
    }
    if (!post(order, request, error)) {
        return EXIT_UNREACHABLE;
    }
    g_auto(Reply) reply = {0};
    if (!unpack(order, &reply)) {
        return refuse_answer(order, error);
    }
    if (!reply_read(reply.json, &reply.result, error)) {
        add_details(&reply, error);
        return status_of(&order->answer, EXIT_REFUSED);
    }
    return deliver(order, &reply, error) ? EXIT_SUCCESS : EXIT_FAILURE;
}

int command_call(int argc, char **argv) {
    g_auto(Order) order = {0};
    Error error;
    int status = run(&order, argc, argv, &error);
    return status == EXIT_SUCCESS ? status : command_fail(status, &error);
}
