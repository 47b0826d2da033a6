// The model formats that the reader executable knows: each file extension, and its function.
#pragma once

#ifdef WITH_COIN
#define COIN_FORMATS(X)                                                                            \
    X("iv", inventor_read)                                                                         \
    X("wrl", inventor_read)                                                                        \
    X("vrml", inventor_read)                                                                       \
    X("wrz", inventor_read) X("iv.gz", inventor_read) X("wrl.gz", inventor_read)
#else
#define COIN_FORMATS(X)
#endif

#define FORMAT_TABLE(X)                                                                            \
    X("gltf", gltf_read)                                                                           \
    X("glb", gltf_read)                                                                            \
    X("obj", obj_read)                                                                             \
    X("stl", stl_read)                                                                             \
    X("ply", ply_read)                                                                             \
    X("xyz", xyz_read)                                                                             \
    X("flt", openflight_read)                                                                      \
    X("fbx", fbx_read)                                                                             \
    X("dae", collada_read) X("3mf", threemf_read) X("3ds", threeds_read) COIN_FORMATS(X)
