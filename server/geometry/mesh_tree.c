#include "geometry/mesh_tree.h"

#include "base/list.h"
#include "geometry/morton.h"

// A branch uses up one of a key's 48 bits, or halves a run of equal keys.
enum { LEAF_TRIANGLES = 6, DEEPEST = 48 + 32 };

typedef struct {
    float min[3], max[3];
    uint32_t first; // a leaf's first triangle; a branch's second child, its first being next
    uint32_t count; // 0 in a branch
} Branch;

struct MeshTree {
    const Mesh *mesh;
    LIST(Branch) branches;
    uint32_t *triangles;
};

static Box build(MeshTree *tree, const SortEntry *sorted, size_t first, size_t count) {
    size_t index = tree->branches.count;
    list_push(&tree->branches, (Branch){.first = (uint32_t)first, .count = (uint32_t)count});
    Box bounds = BOX_EMPTY;
    if (count <= LEAF_TRIANGLES) {
        for (size_t i = first; i < first + count; i++) {
            tree->triangles[i] = (uint32_t)sorted[i].index;
            for (size_t corner = 0; corner < 3; corner++) {
                box_add_point(&bounds, mesh_corner(tree->mesh, sorted[i].index, corner));
            }
        }
    } else {
        size_t split = morton_split(sorted + first, count);
        bounds = build(tree, sorted, first, split);
        tree->branches.items[index] = (Branch){.first = (uint32_t)tree->branches.count};
        Box second = build(tree, sorted, first + split, count - split);
        box_add_box(&bounds, &second);
    }
    for (int axis = 0; axis < 3; axis++) {
        tree->branches.items[index].min[axis] = (float)bounds.min.at[axis];
        tree->branches.items[index].max[axis] = (float)bounds.max.at[axis];
    }
    return bounds;
}

MeshTree *mesh_tree_new(const Mesh *mesh, const Box *bounds) {
    MortonGrid grid = morton_grid(bounds);
    g_autofree SortEntry *sorted = g_new(SortEntry, mesh->element_count);
    size_t count = 0;
    for (size_t triangle = 0; triangle < mesh->element_count; triangle++) {
        if (mesh_element_exists(mesh, triangle)) {
            Vec3 sum = vec3_add(mesh_corner(mesh, triangle, 0), mesh_corner(mesh, triangle, 1));
            Vec3 center = vec3_scale(vec3_add(sum, mesh_corner(mesh, triangle, 2)), 1.0 / 3);
            sorted[count++] = (SortEntry){morton_key(&grid, center), triangle};
        }
    }
    sort_by_key(sorted, count);
    MeshTree *tree = g_new(MeshTree, 1);
    *tree = (MeshTree){.mesh = mesh, .triangles = g_new(uint32_t, count)};
    build(tree, sorted, 0, count);
    return tree;
}

void mesh_tree_free(MeshTree *tree) {
    if (tree) {
        list_free(&tree->branches);
        g_free(tree->triangles);
        g_free(tree);
    }
}

size_t mesh_tree_bytes(const MeshTree *tree) {
    return tree->branches.count * sizeof(Branch) + tree->mesh->element_count * sizeof(uint32_t);
}

// The tree is carried to the ray, and not the reverse, because a placement may have no inverse.
bool mesh_tree_raycast(const MeshTree *tree, const Affine *placement, Ray ray, Sides sides,
                       MeshHit *hit) {
    bool mirrored = affine_determinant(placement) < 0, found = false;
    Sides wound_sides = mirrored && sides != SIDE_BOTH ? sides ^ SIDE_BOTH : sides;
    uint32_t stack[DEEPEST + 2] = {0};
    for (size_t height = 1; height > 0;) {
        uint32_t index = stack[--height];
        const Branch *branch = &tree->branches.items[index];
        Box local = {vec3_from_floats(branch->min), vec3_from_floats(branch->max)};
        Box placed = box_transform(&local, placement);
        double entry = 0;
        if (!ray_hits_box(&ray, &placed, &entry)) {
            continue;
        }
        if (branch->count == 0) {
            stack[height++] = branch->first;
            stack[height++] = index + 1;
        }
        for (uint32_t i = 0; i < branch->count; i++) {
            uint32_t triangle = tree->triangles[branch->first + i];
            Vec3 corners[3];
            for (size_t corner = 0; corner < 3; corner++) {
                corners[corner] =
                    affine_point(placement, mesh_corner(tree->mesh, triangle, corner));
            }
            if (ray_hits_triangle(&ray, corners, wound_sides, &hit->at)) {
                hit->at.front ^= mirrored;
                hit->triangle = triangle;
                ray.far = hit->at.distance;
                found = true;
            }
        }
    }
    return found;
}
