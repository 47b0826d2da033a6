#include "formats/reader/model.h"

#include "base/json_writer.h"
#include "base/message.h"
#include "formats/exchange.h"
#include "geometry/math3d.h"
#include "image/image.h"

enum { MOST_WARNINGS = 100 };

struct Model {
    char *group;
    const char *up;
    GString *ops;
    size_t node_count;
    GPtrArray *assets;       // of GBytes
    GHashTable *asset_names; // a set
    GHashTable *images;      // from bytes to the asset's name, or to NULL if they do not decode
    GPtrArray *warnings;
    ImportProgress *progress;
    bool trusts_images;
};

// Hashing all of each image would take a noticeable part of the import.
static guint hash_ends(const void *bytes) {
    enum { END_BYTES = 256 };
    size_t size = g_bytes_get_size((GBytes *)bytes), end = MIN(size, END_BYTES);
    g_autoptr(GBytes) first = g_bytes_new_from_bytes((GBytes *)bytes, 0, end);
    g_autoptr(GBytes) last = g_bytes_new_from_bytes((GBytes *)bytes, size - end, end);
    return g_bytes_hash(first) * 31 + g_bytes_hash(last) + (guint)size;
}

Model *model_new(const char *group) {
    Model *model = g_new(Model, 1);
    *model = (Model){
        .group = g_strdup(group),
        .ops = g_string_new(NULL),
        .assets = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref),
        .asset_names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .images =
            g_hash_table_new_full(hash_ends, g_bytes_equal, (GDestroyNotify)g_bytes_unref, g_free),
        .warnings = g_ptr_array_new_with_free_func(g_free),
    };
    return model;
}

void model_free(Model *model) {
    g_free(model->group);
    g_string_free(model->ops, true);
    g_ptr_array_unref(model->assets);
    g_hash_table_unref(model->asset_names);
    g_hash_table_unref(model->images);
    g_ptr_array_unref(model->warnings);
    g_free(model);
}

void model_put_id(const Model *model, GString *out, const char *key, size_t node) {
    g_autofree char *id = g_strdup_printf("%s/%zu", model->group, node);
    json_put_string(out, key, node == MODEL_TOP ? model->group : id);
}

static void open_op(Model *model, const char *op, size_t node, size_t parent) {
    json_open_object(model->ops, NULL);
    json_put_string(model->ops, "op", op);
    model_put_id(model, model->ops, "id", node);
    model_put_id(model, model->ops, "parent", parent);
}

size_t model_add(Model *model, const char *type, size_t parent, const char *name,
                 const GString *fields) {
    open_op(model, "add", ++model->node_count, parent);
    json_put_string(model->ops, "type", type);
    json_open_object(model->ops, "fields");
    if (name && *name) {
        json_put_string(model->ops, "name", name);
    }
    fields_append(model->ops, fields);
    json_close_object(model->ops);
    json_close_object(model->ops);
    return model->node_count;
}

void model_link(Model *model, size_t node, size_t parent) {
    open_op(model, "link", node, parent);
    json_close_object(model->ops);
}

size_t model_node_count(const Model *model) {
    return model->node_count;
}

void model_set_up(Model *model, const char *axis) {
    model->up = axis;
}

DigestName model_add_asset(Model *model, GBytes *bytes) {
    Digest digest = digest_of(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    DigestName name = digest_name(&digest);
    if (g_hash_table_add(model->asset_names, g_strdup(name.text))) {
        g_ptr_array_add(model->assets, g_bytes_ref(bytes));
    }
    return name;
}

void model_trust_images(Model *model) {
    model->trusts_images = true;
}

const char *model_add_image(Model *model, GBytes *bytes, const char *label) {
    char *name = NULL;
    if (g_hash_table_lookup_extended(model->images, bytes, NULL, (void **)&name)) {
        return name;
    }
    size_t size = 0;
    const uint8_t *data = g_bytes_get_data(bytes, &size);
    Pixels pixels = {0};
    Error error;
    if ((model->trusts_images && image_is_known(data, size)) ||
        image_decode(data, size, &pixels, &error)) {
        g_free(pixels.rgba);
        DigestName asset = model_add_asset(model, bytes);
        name = g_strdup(asset.text);
    } else {
        model_warn(model, "the texture '%s' is left out: %s", label, error.message);
    }
    g_hash_table_insert(model->images, g_bytes_ref(bytes), name);
    return name;
}

void model_warn(Model *model, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *warning = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (model->warnings->len <= MOST_WARNINGS &&
        !g_ptr_array_find_with_equal_func(model->warnings, warning, g_str_equal, NULL)) {
        bool is_last = model->warnings->len == MOST_WARNINGS;
        g_ptr_array_add(model->warnings, g_strdup(is_last ? "there are more warnings" : warning));
    }
}

void model_report_to(Model *model, ImportProgress *progress) {
    model->progress = progress;
}

void model_report_stage(Model *model, ImportStage stage, double fraction) {
    ImportProgress now = {stage, (float)fraction};
    if (model->progress) {
        __atomic_store(model->progress, &now, __ATOMIC_RELAXED);
    }
}

void model_report_progress(Model *model, double fraction) {
    model_report_stage(model, STAGE_READING, fraction);
}

static void put_asset_ranges(GString *head, const GPtrArray *assets) {
    json_open_array(head, "assets");
    size_t offset = 0;
    for (size_t i = 0; i < assets->len; i++) {
        json_open_object(head, NULL);
        exchange_put_range(head, &offset, assets->pdata[i]);
        json_close_object(head);
    }
    json_close_array(head);
}

bool model_write(Model *model, const char *main, int fd) {
    g_autoptr(GString) head = g_string_new(NULL);
    json_open_object(head, NULL);
    json_put_string(head, "main", main);
    json_put_string(head, "up", model->up);
    json_open_array(head, "warnings");
    for (size_t i = 0; i < model->warnings->len; i++) {
        json_put_string(head, NULL, model->warnings->pdata[i]);
    }
    json_close_array(head);
    put_asset_ranges(head, model->assets);
    json_open_array(head, "ops");
    g_string_append_len(head, model->ops->str, (gssize)model->ops->len);
    json_close_array(head);
    json_close_object(head);
    message_make_head(head);

    bool ok = exchange_write(fd, head->str, head->len);
    for (size_t i = 0; ok && i < model->assets->len; i++) {
        g_autoptr(GBytes) asset = g_steal_pointer(&model->assets->pdata[i]);
        ok = exchange_write(fd, g_bytes_get_data(asset, NULL), g_bytes_get_size(asset));
    }
    return ok;
}

void fields_append(GString *fields, const GString *more) {
    if (more && more->len > 0) {
        json_put_text(fields, NULL, (JsonText){more->str, more->len});
    }
}

void fields_put_color(GString *fields, const char *key, const double rgb[3]) {
    double clamped[3] = {CLAMP(rgb[0], 0, 1), CLAMP(rgb[1], 0, 1), CLAMP(rgb[2], 0, 1)};
    json_put_numbers(fields, key, clamped, 3);
}

void fields_put_cone(GString *fields, double inner_degrees, double outer_degrees) {
    const double narrowest = 0.01;
    double outer = lesser(90, greater(narrowest, outer_degrees));
    json_put_number(fields, "inner_angle", lesser(outer, greater(0, inner_degrees)));
    json_put_number(fields, "outer_angle", outer);
}

void fields_put_material_name(GString *fields, const char *name) {
    if (name && *name) {
        json_open_object(fields, "meta");
        json_put_string(fields, "material", name);
        json_close_object(fields);
    }
}
