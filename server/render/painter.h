// Issues a draw list's calls into the framebuffer that is bound.
#pragma once

#include "draw/draw_list.h"
#include "render/copies.h"

typedef struct Painter Painter;

Painter *painter_new(Copies *copies, bool software, size_t most_programs);
void painter_free(Painter *painter);

// Gives back the buffers that the next list would have used again.
void painter_trim(Painter *painter);

// Adds to `draw_calls`. Depth must have been cleared to 0, which is the far plane.
bool painter_draw(Painter *painter, const DrawList *list, size_t *draw_calls, Error *error);
