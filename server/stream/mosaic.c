#include "stream/mosaic.h"

#include <string.h>

// The size of the fewest equal parts that are no larger than `most`.
static int part_size(int whole, int most) {
    int parts = (whole + most - 1) / most;
    return (whole + parts - 1) / parts;
}

// The last tiles may overhang the picture, so that all can use one framebuffer.
Tesserae tesserae_cut(Region picture, const Regions *regions, Region covered, int tile_side) {
    Tesserae tesserae = {0};
    int width = part_size(picture.width, tile_side), height = part_size(picture.height, tile_side);
    for (size_t part = 0; part < regions->count; part++) {
        Region area = region_intersect(regions->items[part], covered);
        for (int y = area.y / height * height; y < area.y + area.height; y += height) {
            for (int x = area.x / width * width; x < area.x + area.width; x += width) {
                Region tile = {x, y, width, height};
                list_push(&tesserae, (Tessera){tile, region_intersect(tile, area), part});
            }
        }
    }
    return tesserae;
}

bool mosaic_plan(Mosaic *mosaic, const Regions *regions, Region covered, const Tesserae *tesserae) {
    mosaic->regions = *regions;
    size_t pieces[MOST_REGIONS] = {0};
    LIST_EACH (tessera, tesserae) {
        pieces[tessera->part]++;
    }
    for (size_t i = 0; i < regions->count; i++) {
        Region region = regions->items[i], area = region_intersect(region, covered);
        mosaic->parts[i] = (Inset){region.width,
                                   region.height,
                                   {area.width, area.height},
                                   MAX(area.x - region.x, 0),
                                   MAX(area.y - region.y, 0)};
        if (pieces[i] > 1 && !(mosaic->parts[i].part.rgba = g_try_malloc(region_area(area) * 4))) {
            return false;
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
    *mosaic = (Mosaic){0};
}
