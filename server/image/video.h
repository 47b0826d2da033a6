// One H.264 stream, in Annex B form, with its colours tagged. A decoder can show each frame as soon
// as it has it. Use a stream on one thread at a time, which may be any.
#pragma once

#include "base/pool.h"
#include "image/inset.h"

// A step of 6 doubles the coarseness. A quantizer outside these is taken as the nearer one.
enum { VIDEO_FINEST_QUANTIZER = 20, VIDEO_COARSEST_QUANTIZER = 51 };

typedef struct Video Video;

// Whether the size is one that the encoder and common decoders take.
bool video_can_encode(int width, int height);

// An odd side is padded to an even one, by repeating the edge.
Video *video_new(int width, int height, Error *error);
void video_free(Video *video);

// Exactly one access unit, of a picture of the stream's size. Alpha is ignored. The first is a key
// frame, as is one asked for; those carry the SPS and PPS. A picture too noisy for its quantizer
// gets a coarser key frame, which a decoder takes in its stride as it would any other.
GBytes *video_encode(Video *video, const Inset *picture, int quantizer, bool key, Pool *pool,
                     Lane lane, Error *error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Video, video_free)
