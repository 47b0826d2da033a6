// One function a format. Each fills `model` from `source->main`, which is not empty.
#pragma once

#include "formats/reader/model.h"
#include "formats/reader/source.h"

typedef bool (*ReadFunction)(const Source *source, Model *model, Error *error);

bool gltf_read(const Source *source, Model *model, Error *error);
bool obj_read(const Source *source, Model *model, Error *error);
bool ply_read(const Source *source, Model *model, Error *error);
bool stl_read(const Source *source, Model *model, Error *error);
bool collada_read(const Source *source, Model *model, Error *error);
bool fbx_read(const Source *source, Model *model, Error *error);
bool inventor_read(const Source *source, Model *model, Error *error);
bool openflight_read(const Source *source, Model *model, Error *error);
bool threeds_read(const Source *source, Model *model, Error *error);
bool threemf_read(const Source *source, Model *model, Error *error);
bool xyz_read(const Source *source, Model *model, Error *error);
