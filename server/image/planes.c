#include "image/planes.h"

#include <glib.h>
#include <libyuv/convert_from_argb.h>
#include <string.h>

// Few enough to be still in the cache when they have been put together.
enum { ROWS_AT_ONCE = 16 };

Planes planes_new(int width, int height) {
    size_t area = (size_t)width * height;
    uint8_t *y = g_malloc(area * 3 / 2);
    return (Planes){width, height, y, y + area, y + area * 5 / 4};
}

void planes_clear(Planes *planes) {
    g_free(planes->y);
    *planes = (Planes){0};
}

Planes planes_rows(const Planes *planes, int top, int height) {
    size_t above = (size_t)planes->width * top;
    Planes rows = *planes;
    rows.height = height;
    rows.y += above;
    rows.u += above / 4;
    rows.v += above / 4;
    return rows;
}

static void convert(const Planes *into, const uint8_t *rgba, int width, int height) {
    // libyuv names a format by its bytes from last to first.
    ABGRToJ420(rgba, width * 4, into->y, into->width, into->u, into->width / 2, into->v,
               into->width / 2, width, height);
}

// Fills a plane from the corner of it that has been filled.
static void repeat_edges(uint8_t *plane, int width, int height, int corner_width,
                         int corner_height) {
    for (int y = 0; y < height; y++, plane += width) {
        if (y < corner_height) {
            memset(plane + corner_width, plane[corner_width - 1], (size_t)(width - corner_width));
        } else {
            memcpy(plane, plane - width, (size_t)width);
        }
    }
}

static void spread(const Planes *planes, int width, int height) {
    repeat_edges(planes->y, planes->width, planes->height, width, height);
    for (int i = 0; i < 2; i++) {
        repeat_edges(i ? planes->v : planes->u, planes->width / 2, planes->height / 2,
                     (width + 1) / 2, (height + 1) / 2);
    }
}

void planes_fill(const Planes *planes, const Inset *picture, int top) {
    g_autofree uint8_t *buffer = NULL;
    int height = MIN(planes->height, picture->height - top);
    for (int y = 0; y < height; y += ROWS_AT_ONCE) {
        int count = MIN(ROWS_AT_ONCE, height - y);
        Planes band = planes_rows(planes, y, count + count % 2);
        if (top + y + count <= picture->y || top + y >= picture->y + picture->part.height) {
            convert(&band, picture->around, 1, 1);
            spread(&band, 1, 1);
        } else {
            convert(&band, inset_rows(picture, top + y, count, &buffer), picture->width, count);
        }
    }
    spread(planes, picture->width, height);
}
