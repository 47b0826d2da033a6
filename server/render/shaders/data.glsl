// The layers other than colour.

in VARYINGS given;

#if WRITES(LAYER_ID)
layout(location = LAYER_ID) out uint id_layer;
#endif
#if WRITES(LAYER_DEPTH)
layout(location = LAYER_DEPTH) out uint depth_layer;
#endif
#if WRITES(LAYER_NORMAL)
layout(location = LAYER_NORMAL) out uint normal_layer;
#endif

// Where the surface is, before vertex.glsl lifted it.
float true_depth() {
#if ORTHOGRAPHIC
    return mix(view.far, view.near, gl_FragCoord.z) + (POINTS || LINES ? STROKE_LIFT : 0.0);
#else
    return 1.0 / gl_FragCoord.w / (POINTS || LINES ? 1.0 - STROKE_LIFT : 1.0);
#endif
}

void write_data() {
#if WRITES(LAYER_ID)
    id_layer = given.id;
#endif
#if WRITES(LAYER_DEPTH)
    depth_layer = pack_depth(true_depth());
#endif
#if WRITES(LAYER_NORMAL) && HAS_NORMAL
    normal_layer = pack_normal(gl_FrontFacing ? given.normal : -given.normal);
#elif WRITES(LAYER_NORMAL)
    normal_layer = pack_normal(vec3(0.0, 0.0, 1.0));
#endif
}
