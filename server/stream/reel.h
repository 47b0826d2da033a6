// H.264 streams, each shared by the views that have had all of its frames since a key frame.
//
// A view that misses a frame goes to a new reel, so the others notice nothing. Reels that show one
// picture merge at the price of a key frame, which is rationed. Main thread only, but for
// reel_encode.
#pragma once

#include "stream/picture.h"

typedef struct Reel Reel;

// One view's place. Zeroed, it is on no reel.
typedef struct {
    Reel *reel;
    uint64_t position;
    int quantizer;             // what it would like for the next frame
    int64_t fell_at, patience; // when it last missed a frame, and how long it then stays apart
} ReelPlace;

// One frame of a reel.
typedef struct {
    Reel *reel;
    uint64_t position;
    int quantizer;
    bool key;
} Cue;

// Puts views that are about to share a picture on reels, and moves each reel on by one frame.
void reels_advance(ReelPlace *const *places, size_t count, int width, int height, int64_t now);
// That frame. It borrows the reel.
Cue reel_cue(const ReelPlace *place);
// Its next frame will be a key frame.
void reel_leave(ReelPlace *place);

// Every cue that is held must be dropped, whether it was encoded or not.
void cue_hold(const Cue *cue);
void cue_drop(const Cue *cue);

// Waits for the reel's earlier frames, so their encoding must have been submitted first.
GBytes *reel_encode(const Cue *cue, const Drawing *drawing, Error *error);
