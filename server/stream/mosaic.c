#include "stream/mosaic.h"

#include <string.h>

// The size of the fewest equal parts that are no larger than `most`.
static int part_size(int whole, int most) {
    int parts = (whole + most - 1) / most;
    return (whole + parts - 1) / parts;
}

// The last tiles may overhang the picture, so that all can use one framebuffer.
static void cut(Mosaic *mosaic, size_t part, Region area, int width, int height) {
    for (int y = area.y / height * height; y < area.y + area.height; y += height) {
        for (int x = area.x / width * width; x < area.x + area.width; x += width) {
            Region tile = {x, y, width, height};
            list_push(&mosaic->tesserae, (Tessera){tile, region_intersect(tile, area), part});
        }
    }
}

bool mosaic_plan(Mosaic *mosaic, Region picture, const Regions *regions, Region covered,
                 int tile_side, Error *error) {
    mosaic->regions = regions->count > 0 ? *regions : (Regions){1, {picture}};
    for (size_t i = 0; i < mosaic->regions.count; i++) {
        Region region = mosaic->regions.items[i], area = region_intersect(region, covered);
        mosaic->parts[i] = (Inset){region.width,
                                   region.height,
                                   {area.width, area.height},
                                   MAX(area.x - region.x, 0),
                                   MAX(area.y - region.y, 0)};
        size_t before = mosaic->tesserae.count;
        cut(mosaic, i, area, part_size(picture.width, tile_side),
            part_size(picture.height, tile_side));
        if (mosaic->tesserae.count - before > 1 &&
            !(mosaic->parts[i].part.rgba = g_try_malloc(region_area(area) * 4))) {
            return fail(error, ERROR_LIMIT,
                        "no memory for a %d x %d picture; ask for a smaller one", picture.width,
                        picture.height);
        }
    }
    return true;
}

void mosaic_place(Mosaic *mosaic, const Tessera *tessera, Readback *readback) {
    Inset *inset = &mosaic->parts[tessera->part];
    if (!inset->part.rgba) {
        mosaic->readbacks[tessera->part] = readback;
        inset->part.rgba = readback_bytes(readback);
        return;
    }
    Region region = tessera->region, whole = mosaic->regions.items[tessera->part];
    int left = region.x - whole.x - inset->x, top = region.y - whole.y - inset->y;
    size_t row_bytes = (size_t)region.width * 4;
    for (int y = 0; y < region.height; y++) {
        memcpy(inset->part.rgba + ((size_t)(top + y) * inset->part.width + left) * 4,
               readback_bytes(readback) + y * row_bytes, row_bytes);
    }
    readback_release(readback);
}

void mosaic_clear(Mosaic *mosaic) {
    for (size_t i = 0; i < mosaic->regions.count; i++) {
        if (mosaic->readbacks[i]) {
            readback_release(mosaic->readbacks[i]);
        } else {
            g_free(mosaic->parts[i].part.rgba);
        }
    }
    list_free(&mosaic->tesserae);
    *mosaic = (Mosaic){0};
}
