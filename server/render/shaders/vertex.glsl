// vertex_arrays.c binds these.
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;
layout(location = 3) in vec4 srgb_and_opacity;
layout(location = 4) in vec4 row_x;
layout(location = 5) in vec4 row_y;
layout(location = 6) in vec4 row_z;
layout(location = 7) in vec4 paint;
layout(location = 8) in vec2 normal_scale_and_side;
layout(location = 9) in vec2 uv2;
layout(location = 10) in uint id;

// Coincident surfaces must tie in depth, whichever variants draw them.
invariant gl_Position;
out VARYINGS result;
#if SECTION_PLANES > 0 && LINES
out Heights { float inside[SECTION_PLANES]; } heights;
#elif SECTION_PLANES > 0 && !POINTS
out float gl_ClipDistance[SECTION_PLANES];
#endif
#if CAP
flat out int precedence;
#endif

vec3 from_srgb(vec3 c) {
    return mix(pow((c + 0.055) / 1.055, vec3(2.4)), c / 12.92, lessThanEqual(c, vec3(0.04045)));
}

void main() {
    vec4 local = vec4(position, 1.0);
    vec3 seen = vec3(dot(row_x, local), dot(row_y, local), dot(row_z, local));
#if POINTS || LINES
#if ORTHOGRAPHIC
    seen.z = min(seen.z + STROKE_LIFT, max(seen.z, -view.near));
#else
    seen *= 1.0 - STROKE_LIFT;
#endif
#endif
    // The projection's other elements are zero, and a CPU would multiply by them all the same.
    mat4 p = view.projection;
    vec3 scaled = vec3(p[0].x, p[1].y, p[2].z) * seen;
#if ORTHOGRAPHIC
    gl_Position = vec4(scaled + p[3].xyz, 1.0);
#else
    gl_Position = vec4(scaled.xy + p[2].xy * seen.z, scaled.z + p[3].z, -seen.z);
#endif
#if POINTS
    gl_PointSize = surface.stroke_width;
#endif

#if SECTION_PLANES > 0
    for (int i = 0; i < SECTION_PLANES; i++) {
        float height = kept_height(i, mat3x4(row_x, row_y, row_z), local);
#if LINES
        heights.inside[i] = height;
#elif POINTS
        gl_Position = height < 0.0 ? vec4(0.0, 0.0, -1.0, 1.0) : gl_Position;
#else
        gl_ClipDistance[i] = height;
#endif
    }
#endif
#if CAP
    precedence = cap_precedence(mat3x4(row_x, row_y, row_z));
#endif

    result.color = paint;
#if VERTEX_COLORS
    result.color.rgb *= from_srgb(srgb_and_opacity.rgb);
#endif
#if VERTEX_OPACITIES
    result.opacity = srgb_and_opacity.a;
#endif
#if HAS_NORMAL
    // Unlike an inverse, the cofactors exist for a matrix that flattens.
    vec3 scaled_normal = normal * normal_scale_and_side.x;
    result.normal = vec3(dot(cross(row_y.xyz, row_z.xyz), scaled_normal),
                         dot(cross(row_z.xyz, row_x.xyz), scaled_normal),
                         dot(cross(row_x.xyz, row_y.xyz), scaled_normal));
#endif
#if FIRST_UV_MAPS != 0
    result.uv = uv;
#endif
#if SECOND_UV_MAPS != 0
    result.uv2 = uv2;
#endif
#if WRITES(LAYER_ID)
    result.id = id;
#endif
#if CARRIED
    result.constants = read_constants();
#endif
#if TWO_LAYERS
    result.side = normal_scale_and_side.y;
#endif
}
