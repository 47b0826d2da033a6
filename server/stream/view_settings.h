// How a view or a render looks at a scene. None of it is scene state. Main thread only.
#pragma once

#include "flat/flat.h"
#include "stream/picture.h"

typedef enum { CAMERA_LOOKS_AT, CAMERA_IS_NODE, CAMERA_FITS } CameraKind;

// A GRcBox, immutable once filled.
typedef struct {
    CameraKind kind;
    // A zero `up` follows the root's. One that fits keeps only the line of sight, and chooses one
    // if the position is the target. Unused with a node.
    Viewpoint viewpoint;
    LIST(NodeRef) nodes; // the camera node, or what to fit; none fits the whole scene
} CameraChoice;

void camera_choice_release(CameraChoice *choice);

// Whether the nodes that it names can serve now. Those that cease to are later passed over.
bool camera_choice_check(const CameraChoice *choice, const Flat *flat, Error *error);

typedef enum { BACKDROP_OF_SCENE, BACKDROP_COLOR, BACKDROP_TRANSPARENT } Backdrop;

typedef struct {
    int width, height;
    CameraChoice *camera; // NULL is the root's active camera, else one that frames the scene
    Backdrop backdrop;
    Vec3 background; // sRGB
    bool png_only;   // the client decodes nothing lossy
} ViewSettings;

ViewSettings view_settings_copy(const ViewSettings *settings);
void view_settings_clear(ViewSettings *settings);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ViewSettings, view_settings_clear)

// A camera as it stood when a picture was asked for.
typedef struct {
    Viewpoint viewpoint;
    Camera camera;
} Shot;

Shot view_settings_shot(const ViewSettings *settings, Flat *flat);

// The exact picture of the scene as it is now, without callbacks.
PictureRequest view_settings_request(const ViewSettings *settings, Flat *flat, const Shot *shot);
