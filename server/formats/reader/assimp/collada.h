// A COLLADA document on its way to assimp.
#pragma once

#include "formats/reader/model.h"
#include "formats/reader/xml.h"

typedef struct {
    Model *model;
    xmlNode *root;
    GHashTable *elements;       // by id
    GHashTable *names, *images; // as in a Conversion
} Collada;

// What "#id" in this attribute names, or NULL.
xmlNode *collada_follow(const Collada *collada, const xmlNode *element, const char *attribute);

// The number in the first element of this name below `top`.
double collada_number(const xmlNode *top, const char *name, double fallback);

// Each rewrites what assimp would refuse or misread into what it reads as the file means.
bool collada_tidy_structure(Collada *collada, Error *error);
void collada_tidy_materials(Collada *collada);
