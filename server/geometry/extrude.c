#include "geometry/extrude.h"

#include "geometry/numbering.h"

typedef struct {
    uint32_t from, to; // the region's points, with its inside on the left
    Vec3 outward;      // as long as the wall
    uint32_t start;    // the vertex at the front of `from`; the next one is at the back
} Wall;

typedef LIST(Wall) Walls;

// The last wall found that ends at a point, and that starts there.
typedef struct {
    const Wall *in, *out;
} Joint;

// `side` is 1 for the front and -1 for the back.
static void add_cap(MeshBuilder *builder, const Region *region, double z, int side) {
    uint32_t first = builder_vertex_count(builder);
    LIST_EACH (point, &region->points) {
        builder_add_vertex(builder, VEC3(point->at.x, point->at.y, z), VEC3(0, 0, side), 0, 0);
    }
    for (size_t i = 0; i < region->indices.count; i += 3) {
        const uint32_t *middle = region->indices.items + i + 1;
        builder_add_triangle(builder, first + middle[-side], first + *middle, first + middle[side]);
    }
}

static Key directed_edge(const Region *region, size_t corner) {
    const uint32_t *indices = region->indices.items;
    return (Key){indices[corner], indices[corner % 3 == 2 ? corner - 2 : corner + 1]};
}

// From the triangles and not the outline, so that none stands where contours overlap.
static Walls find_walls(const Region *region) {
    g_auto(Numbering) edges = {0};
    for (size_t corner = 0; corner < region->indices.count; corner++) {
        numbering_add(&edges, directed_edge(region, corner));
    }
    Walls walls = {0};
    LIST_EACH (edge, &edges.keys) {
        if (numbering_find(&edges, (Key){edge->b, edge->a}) == NUMBER_NONE) {
            Vec3 along =
                vec3_sub(region->points.items[edge->b].at, region->points.items[edge->a].at);
            list_push(&walls, (Wall){edge->a, edge->b, VEC3(along.y, -along.x, 0)});
        }
    }
    return walls;
}

// It must have both its walls.
static bool is_smooth(const Region *region, const Joint *joint) {
    return region->points.items[joint->in->to].smooth &&
           vec3_dot(joint->in->outward, joint->out->outward) > 0;
}

static uint32_t add_post(MeshBuilder *builder, Vec3 at, Vec3 outward) {
    uint32_t front = builder_add_vertex(builder, VEC3(at.x, at.y, 0.5), vec3_unit(outward), 0, 0);
    builder_add_vertex(builder, VEC3(at.x, at.y, -0.5), vec3_unit(outward), 0, 0);
    return front;
}

static void add_walls(MeshBuilder *builder, const Region *region, const Walls *walls) {
    g_autofree Joint *joints = g_new0(Joint, region->points.count);
    LIST_EACH (wall, walls) {
        joints[wall->from].out = joints[wall->to].in = wall;
    }
    // Normals are weighed by length, so a straight wall stays flat where it runs into a curve.
    LIST_EACH (wall, walls) {
        const Joint *joint = &joints[wall->from];
        Vec3 outward = joint->in && is_smooth(region, joint)
                           ? vec3_add(joint->in->outward, wall->outward)
                           : wall->outward;
        wall->start = add_post(builder, region->points.items[wall->from].at, outward);
    }
    LIST_EACH (wall, walls) {
        const Joint *joint = &joints[wall->to];
        uint32_t end = joint->out && is_smooth(region, joint)
                           ? joint->out->start
                           : add_post(builder, region->points.items[wall->to].at, wall->outward);
        builder_add_triangle(builder, wall->start, wall->start + 1, end + 1);
        builder_add_triangle(builder, wall->start, end + 1, end);
    }
}

Mesh extrude_flat(const Region *region) {
    MeshBuilder builder = {0};
    add_cap(&builder, region, 0, 1);
    return builder_finish(&builder);
}

Mesh extrude_solid(const Region *region) {
    MeshBuilder builder = {0};
    add_cap(&builder, region, 0.5, 1);
    add_cap(&builder, region, -0.5, -1);
    Walls walls = find_walls(region);
    add_walls(&builder, region, &walls);
    list_free(&walls);
    return builder_finish(&builder);
}
