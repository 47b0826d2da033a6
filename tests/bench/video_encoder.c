// Encodes PNG files as the server would encode frames, at a setting that it would choose for
// itself. For each it writes two 32-bit numbers, the size and the microseconds taken, and then the
// bytes.
#include <stdio.h>
#include <string.h>

#include "image/encode.h"
#include "image/video.h"

static bool read_picture(const char *path, Inset *picture, Error *error) {
    g_autofree char *file = NULL;
    size_t size = 0;
    if (!g_file_get_contents(path, &file, &size, NULL)) {
        return fail(error, ERROR_NOT_FOUND, "cannot read it");
    }
    Pixels pixels = {0};
    bool ok = image_decode((const uint8_t *)file, size, &pixels, error);
    *picture = (Inset){pixels.width, pixels.height, pixels};
    return ok;
}

// `video` is NULL for JPEG, and else holds the stream from the first picture on.
static bool write_frame(const Inset *picture, Video **video, int setting, Pool *pool,
                        Error *error) {
    if (video && !*video) {
        *video = video_new(picture->width, picture->height, error);
        if (!*video) {
            return false;
        }
    }
    int64_t start = g_get_monotonic_time();
    g_autoptr(GBytes) unit =
        video ? video_encode(*video, picture, setting, false, pool, LANE_FRAME, error)
              : encode_jpeg(picture, setting, pool, LANE_FRAME, error);
    if (!unit) {
        return false;
    }
    uint32_t size = (uint32_t)g_bytes_get_size(unit);
    uint32_t head[] = {GUINT32_TO_LE(size), GUINT32_TO_LE(g_get_monotonic_time() - start)};
    return (fwrite(head, sizeof head, 1, stdout) == 1 &&
            fwrite(g_bytes_get_data(unit, NULL), size, 1, stdout) == 1) ||
           fail(error, ERROR_STORAGE, "cannot write its frame");
}

int main(int argc, char **argv) {
    int64_t setting = 0;
    if (argc < 4 || (strcmp(argv[1], "h264") != 0 && strcmp(argv[1], "jpeg") != 0) ||
        !g_ascii_string_to_signed(argv[2], 10, 1, 100, &setting, NULL)) {
        g_printerr("usage: video-encoder h264 QUANTIZER | jpeg QUALITY  PNG...\n");
        return 2;
    }
    Pool *pool = pool_new();
    g_autoptr(Video) video = NULL;
    bool ok = true;
    for (int i = 3; i < argc && ok; i++) {
        Inset picture = {0};
        Error error = {0};
        ok = read_picture(argv[i], &picture, &error) &&
             write_frame(&picture, strcmp(argv[1], "h264") == 0 ? &video : NULL, (int)setting, pool,
                         &error);
        if (!ok) {
            g_printerr("%s: %s\n", argv[i], error.message);
        }
        g_free(picture.part.rgba);
    }
    pool_free(pool);
    return !ok;
}
