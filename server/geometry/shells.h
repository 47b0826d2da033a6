// The connected surfaces of some triangle meshes, and which of them enclose a space.
//
// Vertices at one place count as one, whichever mesh has them, and so do those that nearly meet
// across a gap. Cracks, pinholes and triangles that are wound the wrong way leave a shell closed.
#pragma once

#include "base/list.h"
#include "geometry/mesh.h"

typedef struct {
    const Mesh *mesh;
    Vec3 offset; // added to its positions
} Sheet;

typedef struct {
    uint32_t sheet, triangle;
} SheetTriangle;

typedef struct {
    uint32_t corners[3];
    uint32_t shell;
    SheetTriangle source;
} ShellTriangle;

typedef struct {
    Box bounds;
    double volume; // negative if it faces inward
    double holes;  // their area
} Shell;

typedef struct {
    LIST(float) positions;
    LIST(ShellTriangle) triangles; // in the order of the sheets
    LIST(Shell) list;
} Shells;

Shells shells_find(const Sheet *sheets, size_t count);
void shells_clear(Shells *shells);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Shells, shells_clear)

bool shell_is_closed(const Shell *shell);

static inline Vec3 shells_point(const Shells *shells, uint32_t vertex) {
    return vec3_from_floats(shells->positions.items + (size_t)vertex * 3);
}
