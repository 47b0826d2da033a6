// glTF's lamps fall off with the square of the distance. One with another decay would leave a large
// model black, so it is made as bright as it was at the usual distance of what it lights.
#pragma once

#include "formats/glb/source.h"

typedef struct {
    size_t stop;
    Lamp lamp;
} Falloff;

typedef LIST(Falloff) Falloffs;

// Does nothing unless the record, which becomes that stop, is such a lamp.
void falloffs_note(Falloffs *falloffs, const Record *record, size_t stop);
// Sets the `gain` of their stops, once the source has all of its own.
void falloffs_match(const Falloffs *falloffs, GlbSource *source);
