#include "geometry/coarsen.h"

#include "geometry/stray.h"

struct Coarsener {
    const PackedMesh *patch;
    Layout layout;
    // For triangles.
    Skin skin;
    Collapse collapse;
};

Coarsener *coarsener_new(const PackedMesh *patch, Layout layout, const Owners *owners) {
    Coarsener *coarsener = g_memdup2(&(Coarsener){patch, layout}, sizeof(Coarsener));
    if (layout.topology == TOPOLOGY_POINTS) {
        return coarsener;
    }
    Skin *skin = &coarsener->skin;
    *skin = skin_new(patch, layout.format);
    g_autofree bool *held = g_new0(bool, skin->point_count);
    for (uint32_t vertex = 0; owners && vertex < patch->vertex_count; vertex++) {
        held[skin->point_of[vertex]] = owners_are_several(owners, skin_position(skin, vertex));
    }
    coarsener->collapse = collapse_new(skin, held);
    return coarsener;
}

void coarsener_free(Coarsener *coarsener) {
    if (coarsener->layout.topology == TOPOLOGY_TRIANGLES) {
        collapse_clear(&coarsener->collapse);
        skin_clear(&coarsener->skin);
    }
    g_free(coarsener);
}

Coarsened coarsener_step(Coarsener *coarsener, size_t elements, const Box *room) {
    if (coarsener->layout.topology == TOPOLOGY_POINTS) {
        return coarsen_points(coarsener->patch, coarsener->layout.format, elements);
    }
    Collapse *collapse = &coarsener->collapse;
    collapse_to(collapse, elements);
    Matches matches = matches_find(collapse);
    PackedMesh mesh = {coarsener->patch->vertex_count, collapse->corner_count,
                       matches_fit(&matches, collapse, room),
                       g_memdup2(collapse->corners, collapse->corner_count * sizeof(uint32_t))};
    Stray stray = stray_measure(&matches, collapse, mesh.vertices);
    matches_clear(&matches);
    return (Coarsened){g_memdup2(&mesh, sizeof mesh), stray};
}
