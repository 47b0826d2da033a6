#include "stream/still.h"

#include <string.h>

#include "image/encode.h"
#include "stream/unpack.h"

enum { SAMPLES_A_DRAWING = 4, JPEG_QUALITY = 95 };

static const struct {
    Layers layer;
    size_t pixel_bytes;
} OUTPUTS[OUTPUT_COUNT] = {
    {WITH_DEPTH, 4}, {WITH_NORMAL, 12}, {WITH_ID, 4}, {WITH_ID, 4}, {WITH_COLOR, 4}};

typedef struct {
    StillOrder order;
    Pipeline *pipeline;
    Layers left, drawing;
    int rounds, rounds_done; // drawings of the colours, which are averaged
    uint16_t *sums;
    uint8_t *bytes;
    size_t size;
    StillResult result;
} Still;

static size_t pixel_count(const Still *still) {
    return (size_t)still->order.picture.camera.width * (size_t)still->order.picture.camera.height;
}

static bool wants(const Still *still, Output output) {
    return still->order.outputs & 1U << output;
}

// On the pool

static bool grow(Still *still, size_t size, Error *error) {
    uint8_t *bytes = g_try_realloc(still->bytes, size);
    still->bytes = bytes ? bytes : still->bytes;
    return bytes || fail_for_memory(&still->order.picture.camera, error);
}

// NULL unless it is wanted.
static void *place_of(const Still *still, Output output) {
    return wants(still, output) ? still->bytes + still->result.places[output].offset : NULL;
}

static void take_data(Still *still, const Drawing *drawing) {
    if (still->drawing & WITH_DEPTH) {
        unpack_depths(&drawing->data[LAYER_DEPTH], place_of(still, OUTPUT_DEPTH));
    }
    if (still->drawing & WITH_NORMAL) {
        unpack_normals(&drawing->data[LAYER_NORMAL], &still->order.picture.camera,
                       place_of(still, OUTPUT_NORMAL));
    }
    if (still->drawing & WITH_ID) {
        unpack_ids(&drawing->data[LAYER_ID], drawing->identities, place_of(still, OUTPUT_ID),
                   place_of(still, OUTPUT_LABEL));
        still->result.identities = *drawing->identities;
        *drawing->identities = (Identities){0};
    }
}

static void copy_rows(const Inset *picture, bool transparent, uint8_t *into) {
    g_autofree uint8_t *buffer = NULL;
    size_t row_bytes = (size_t)picture->width * 4;
    for (int y = 0; y < picture->height; y++, into += row_bytes) {
        const uint8_t *row = inset_rows(picture, y, 1, &buffer);
        if (transparent) {
            pixels_divide_by_alpha(into, row, picture->width);
        } else {
            memcpy(into, row, row_bytes);
        }
    }
}

static bool store_colors(Still *still, const Inset *picture, const Drawing *drawing, Error *error) {
    bool transparent = still->order.picture.transparent;
    if (still->order.format == COLOR_RGBA8) {
        copy_rows(picture, transparent, place_of(still, OUTPUT_COLOR));
        return true;
    }
    g_autoptr(GBytes) file =
        still->order.format == COLOR_JPEG
            ? encode_jpeg(picture, JPEG_QUALITY, drawing->pool, drawing->lane, error)
            : encode_png(picture, transparent, drawing->pool, drawing->lane, drawing->cancelled,
                         error);
    size_t size = file ? g_bytes_get_size(file) : 0;
    if (!file || !grow(still, still->size + size, error)) {
        return false;
    }
    memcpy(place_of(still, OUTPUT_COLOR), g_bytes_get_data(file, NULL), size);
    still->result.places[OUTPUT_COLOR].size = size;
    still->size += size;
    return true;
}

static bool add_to_sums(Still *still, const Inset *picture, Error *error) {
    if (!still->sums && !(still->sums = g_try_new0(uint16_t, pixel_count(still) * 4))) {
        return fail_for_memory(&still->order.picture.camera, error);
    }
    g_autofree uint8_t *buffer = NULL;
    uint16_t *sum = still->sums;
    for (int y = 0; y < picture->height; y++) {
        const uint8_t *row = inset_rows(picture, y, 1, &buffer);
        for (int i = 0; i < picture->width * 4; i++) {
            *sum++ += row[i];
        }
    }
    return true;
}

// The levels take the place of the sums.
static Inset average(Still *still, int width, int height) {
    uint8_t *levels = (uint8_t *)still->sums;
    for (size_t i = 0, count = pixel_count(still) * 4; i < count; i++) {
        levels[i] = (uint8_t)((still->sums[i] + still->rounds / 2) / still->rounds);
    }
    return (Inset){width, height, {width, height, levels}};
}

static bool take_colors(Still *still, const Drawing *drawing, Error *error) {
    Inset picture = drawing->parts[0];
    if (still->rounds > 1 && !add_to_sums(still, &picture, error)) {
        return false;
    }
    if (++still->rounds_done < still->rounds) {
        return true;
    }
    picture = still->sums ? average(still, picture.width, picture.height) : picture;
    return store_colors(still, &picture, drawing, error);
}

static bool take_drawing(void *data, const Drawing *drawing, Error *error) {
    Still *still = data;
    if (!still->bytes && still->size > 0 && !grow(still, still->size, error)) {
        return false;
    }
    take_data(still, drawing);
    return !(still->drawing & WITH_COLOR) || take_colors(still, drawing, error);
}

// On the main thread

static void draw_next(Still *still, bool is_sequel);

static void on_drawn(void *data, const PictureResult *result) {
    Still *still = data;
    still->left &= still->rounds_done < still->rounds ? WITH_COLOR : 0;
    if (result->ok && still->left) {
        draw_next(still, true);
        return;
    }
    still->result.bytes = g_bytes_new_take(still->bytes, still->bytes ? still->size : 0);
    still->order.done(still->order.data, result->ok ? &still->result : NULL,
                      result->ok ? NULL : &result->error);
    g_bytes_unref(still->result.bytes);
    list_free(&still->result.identities);
    g_free(still->sums);
    g_free(still);
}

// Rounds are spread evenly over the half of a pixel's side that each sample stands for: in order
// across, and by the golden ratio down. The first and the last balance, and so on inwards.
static Camera camera_of_round(const Still *still) {
    const double golden = 0.6180339887498949;
    double from_middle = still->rounds_done - (still->rounds - 1) / 2.0;
    return camera_shifted(&still->order.picture.camera, from_middle / still->rounds / 2,
                          remainder(from_middle * golden, 1) / 2);
}

// Antialiased colours cannot be drawn together with data, which come from the centres of pixels.
static void draw_next(Still *still, bool is_sequel) {
    PictureRequest request = still->order.picture;
    Layers data = still->left & ~WITH_COLOR;
    still->drawing = request.layers = data && still->order.samples > 1 ? data : still->left;
    request.antialiased = request.creases = !data && still->order.samples > 1;
    if (request.antialiased && still->rounds > 1) {
        request.camera = camera_of_round(still);
    }
    request.is_sequel = is_sequel;
    request.encode = take_drawing;
    request.done = on_drawn;
    request.data = still;
    *still->order.current = picture_start(still->pipeline, &request);
}

size_t still_pixel_bytes(unsigned outputs, int samples) {
    bool has_sums = outputs & 1U << OUTPUT_COLOR && samples > SAMPLES_A_DRAWING;
    size_t bytes = has_sums ? 4 * sizeof(uint16_t) : 0;
    for (Output output = 0; output < OUTPUT_COUNT; output++) {
        bytes += outputs & 1U << output ? OUTPUTS[output].pixel_bytes : 0;
    }
    return bytes;
}

void still_start(Pipeline *pipeline, const StillOrder *order) {
    Still *still = g_new0(Still, 1);
    *still = (Still){*order, pipeline};
    for (Output output = 0; output < OUTPUT_COUNT; output++) {
        bool is_file = output == OUTPUT_COLOR && order->format != COLOR_RGBA8;
        if (wants(still, output)) {
            still->left |= OUTPUTS[output].layer;
            still->result.places[output].offset = still->size;
            still->size += still->result.places[output].size =
                is_file ? 0 : pixel_count(still) * OUTPUTS[output].pixel_bytes;
        }
    }
    still->rounds = (MIN(order->samples, MOST_SAMPLES) - 1) / SAMPLES_A_DRAWING + 1;
    draw_next(still, false);
}
