// The solids that some triangle meshes bound between them, laid out for slicing. A solid is a
// closed shell with the cavities inside it. They borrow nothing from the meshes.
#pragma once

#include "geometry/shells.h"

enum { RUN_TRIANGLES = 64 };

typedef struct {
    size_t first, count; // of triangles
    Box bounds;
    // The largest triangle of the sheet that has most of its surface. The solid belongs to that
    // one.
    SheetTriangle sample;
} Solid;

typedef struct {
    Mesh mesh; // welded, with positions and indices alone
    LIST(Solid) list;
    Box *runs;        // the bounds of every RUN_TRIANGLES triangles
    bool is_complete; // no open surface is left over
    bool faces_inward;
} Solids;

Solids solids_find(const Sheet *sheets, size_t count);
size_t solids_bytes(const Solids *solids);
void solids_clear(Solids *solids);
