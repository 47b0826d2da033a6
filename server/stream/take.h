// One picture that is drawn for several views, and encoded once in each way that they ask for.
// Main thread only.
#pragma once

#include "stream/reel.h"
#include "stream/tuner.h"
#include "stream/view_settings.h"

enum { FEWEST_BAND_PIXELS = 32 * 1024 };

typedef struct {
    Codec codec;
    int quality; // of a JPEG
    bool banded; // PNGs are cut into bands, which can be sent one after another
    Cue cue;     // of H.264
} Recipe;

typedef struct {
    Codec codec;
    bool key;
    Region region; // of the view
    size_t offset, size;
} FramePart;

typedef struct {
    Recipe recipe;
    LIST(FramePart) parts; // in the order of their bytes
    GBytes *bytes;
    double milliseconds;
} Encoding;

// Embedded in its owner. The callbacks may end any Taker.
typedef struct {
    void (*drawn)(void *owner, const Hindsight *hindsight); // must end none
    void (*done)(void *owner, const Error *error);          // NULL on success
    void *owner;
    struct Take *take;
    size_t encoding; // an index into the take's
    GList place;
} Taker;

typedef struct Take {
    Regions regions; // of the view
    PictureCost cost;
    size_t views; // how many it was started for
    LIST(Encoding) encodings;
    bool picks_prepared; // for its takers to note

    GQueue waiting; // Takers
    Picture *picture;
    bool transparent, scaled;
} Take;

// It lasts while it has a Taker, or a picture under way.
Take *take_new(const Regions *regions);
// Before it starts. Set the Taker's callbacks and owner first.
void take_join(Take *take, Taker *taker, const Recipe *recipe);
// The request's camera may have a lower resolution, if the one region is the whole view.
void take_start(Take *take, Pipeline *pipeline, PictureRequest request);
// The picture is cancelled when the last has left.
void take_leave(Taker *taker);

static inline const Encoding *taker_encoding(const Taker *taker) {
    return &taker->take->encodings.items[taker->encoding];
}
