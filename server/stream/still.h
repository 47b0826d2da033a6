// One exact picture with all its outputs, in as few drawings as will do. Main thread only.
#pragma once

#include "stream/picture.h"

// In the order of their bytes. Numbers come before the colours, so that they are aligned.
typedef enum {
    OUTPUT_DEPTH,
    OUTPUT_NORMAL,
    OUTPUT_ID,
    OUTPUT_LABEL,
    OUTPUT_COLOR,
    OUTPUT_COUNT,
} Output;

typedef enum { COLOR_PNG, COLOR_JPEG, COLOR_RGBA8 } ColorFormat;

enum { MOST_SAMPLES = 64 };

typedef struct {
    GBytes *bytes;
    struct {
        size_t offset, size;
    } places[OUTPUT_COUNT];
    Identities identities; // what the ids stand for
} StillResult;

typedef struct {
    PictureRequest picture; // of its colours, without callbacks
    unsigned outputs;       // a bit for each, and at least one
    int samples;
    ColorFormat format;
    // Kept pointing at the drawing under way. Cancelling that cancels the whole.
    Picture **current;
    // Called from the loop, once. It gets either a result, which it borrows, or an error.
    void (*done)(void *data, const StillResult *result, const Error *error);
    void *data;
} StillOrder;

// What it holds for each pixel until it is done. Its drawings take up to as much again.
size_t still_pixel_bytes(unsigned outputs, int samples);

// The snapshot must last until it is done.
void still_start(Pipeline *pipeline, const StillOrder *order);
