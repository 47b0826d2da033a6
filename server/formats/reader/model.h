// What a reader makes of a file: ops, the assets that they name, and warnings.
#pragma once

#include <glib.h>

#include "base/digest.h"
#include "base/error.h"
#include "formats/exchange.h"

typedef struct Model Model;

// Nodes are numbered from 1, in the order added. This stands for the group that holds them all.
enum { MODEL_TOP = 0 };

Model *model_new(const char *group);
void model_free(Model *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Model, model_free)

// `fields` holds JSON members with no braces around them. It and `name` may be NULL.
size_t model_add(Model *model, const char *type, size_t parent, const char *name,
                 const GString *fields);
void model_link(Model *model, size_t node, size_t parent);
size_t model_node_count(const Model *model);
// Writes the id that the node has, for a field that names it.
void model_put_id(const Model *model, GString *out, const char *key, size_t node);

// Says which axis the format fixes as up: "y" or "z".
void model_set_up(Model *model, const char *axis);

// Keeps a reference to `bytes`, unless it has the same bytes already.
DigestName model_add_asset(Model *model, GBytes *bytes);

// The asset's name, which the model owns. NULL, with a warning about `label`, if the server could
// not decode the image.
const char *model_add_image(Model *model, GBytes *bytes, const char *label);

// Has that go by an image's first bytes alone. The server decodes each image anyway, and reads the
// model again without this if one is damaged.
void model_trust_images(Model *model);

// The same words are kept once.
void model_warn(Model *model, const char *format, ...) G_GNUC_PRINTF(2, 3);

// Says how far the reading has come, from 0 to 1. Cheap enough to call for each element.
void model_report_progress(Model *model, double fraction);
void model_report_stage(Model *model, ImportStage stage, double fraction);
// Where those two leave it. Without this they do nothing.
void model_report_to(Model *model, ImportProgress *progress);

// Writes the reply of formats/exchange.h, letting go of each asset once it is written.
bool model_write(Model *model, const char *main, int fd);

// Appends members to members.
void fields_append(GString *fields, const GString *more);
// Writes an sRGB colour, clamped to what the server accepts.
void fields_put_color(GString *fields, const char *key, const double rgb[3]);
// Writes a spot light's angles from its axis, clamped likewise.
void fields_put_cone(GString *fields, double inner_degrees, double outer_degrees);
// Records the name of the material that the appearance came from, if it has one.
void fields_put_material_name(GString *fields, const char *name);
