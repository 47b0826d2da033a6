// Section planes and their caps. clipping.c sets the uniforms.

#if SECTION_PLANES > 0
uniform vec4 section_planes[SECTION_PLANES];

// How far a vertex lies inside a plane, plus what rounding may have taken, so that a face in the
// plane is kept in every pixel. `rows` take it to the camera's space.
float kept_height(int index, mat3x4 rows, vec4 local) {
    vec4 plane = section_planes[index];
    vec3 magnitude = abs(local) * mat3x4(abs(rows[0]), abs(rows[1]), abs(rows[2]));
    return dot(plane, vec4(local * rows, 1.0)) + 4e-7 * dot(abs(plane), vec4(magnitude, 1.0));
}
#endif

#if CAP
// Where solids overlap, so do their caps. Each takes its depth from the plane and not from its
// triangles, so they tie exactly, and then the smaller is moved a few floats nearer.
uniform vec4 cap_plane; // its depth across the tile, and the inverse of a length in view

// A cap's mesh has an area of 1.
int cap_precedence(mat3x4 rows) {
    const float STEPS_AN_OCTAVE = 16.0, MOST_STEPS = 400.0;
    mat4x3 axes = transpose(rows) * cap_plane.w;
    float area = max(length(cross(axes[0], axes[1])), 1e-18);
    return int(clamp(-STEPS_AN_OCTAVE * log2(area), -MOST_STEPS, MOST_STEPS));
}

// `lift` is in pixels. With several samples, it keeps the walls below a cap from showing at any.
float cap_depth(vec3 fragment, int precedence, float lift) {
    precise float depth = fragment.x * cap_plane.x + fragment.y * cap_plane.y + cap_plane.z;
    // Seen almost edge on, the triangles know better.
    bool agrees = abs(depth - fragment.z) < 1e-3 * fragment.z;
    depth += lift * (abs(cap_plane.x) + abs(cap_plane.y));
    return agrees ? intBitsToFloat(floatBitsToInt(depth) + precedence) : fragment.z;
}
#endif
