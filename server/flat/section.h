// Section planes, and what they do to one drawn instance.
#pragma once

#include "base/limits.h"
#include "geometry/half_space.h"

typedef struct {
    HalfSpace kept; // in world space, with a normal of unit length
    bool capped;
    bool painted;   // its caps have `color`, and not their shapes'
    float color[3]; // linear
} SectionPlane;

// What lies in all of the half spaces is kept.
typedef struct {
    size_t count;
    SectionPlane planes[LIMIT_SECTION_PLANES];
} Section;

// These take NULL for a section with no planes.
bool section_equal(const Section *a, const Section *b);
// Whether some one plane cuts all of a box in world space away.
bool section_removes(const Section *section, const Box *box);

// Whether the box may reach both sides of a plane that has caps.
bool section_may_cap(const Section *section, const Box *box);

// Notes in `cleared` a bit for each plane that keeps all of the box, and tests none whose bit is
// there. False if the box is cut away.
bool section_reaches(const Section *section, const Box *box, unsigned *cleared);

// Zeroed for an instance that is whole.
typedef struct {
    const Section *section;
    uint8_t planes; // a bit for each that crosses it
    uint8_t cap;    // if it is a cap, one more than the index of the plane that it lies in
    bool is_open;   // its inside shows
} Cut;

// What a plane keeps of a mesh with those bounds, in the mesh's space. It reaches further by the
// rounding of the mesh's floats, so a face or a vertex that is meant to lie in the plane is kept.
HalfSpace section_in_mesh(const SectionPlane *plane, const Box *bounds, const Affine *world);

// False if nothing is left. A solid that only touches what is kept leaves nothing.
bool section_cut(const Section *section, const Box *bounds, const Affine *world, Cut *cut);
// From a shape's cut to that of its cap in one plane, whose mesh has those bounds.
void cut_narrow_to_cap(Cut *cut, size_t plane, const Box *bounds, const Affine *world);
