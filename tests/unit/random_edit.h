// Random edits that use every op, and every way in which state passes between nodes.
#pragma once

#include "scene/scene.h"

// A list of one to four ops, for a Workbench. Some are refused: cycles, taken ids, bad indices.
char *random_edit(GRand *random, const Scene *scene);
