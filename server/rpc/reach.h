// What looking at a scene involves: the scenes and models that it inlines, directly or not.
#pragma once

#include "rpc/missing.h"

// Fails if one of those scenes is outside the grant. `unsaved` borrows the outcome that decides
// whether all that the scene shows is durable. Unless `missing` is NULL, adds what is not loaded.
bool reach_survey(const Server *server, const Document *document, const Grant *grant,
                  Outcome **unsaved, Missing *missing, Error *error);

// For an edit that has been applied and not yet committed. Fails if it has made an inline of a
// scene outside the grant, or adds what its inlines need that is not loaded.
bool reach_admit(const Server *server, const Edit *edit, const Grant *grant, Missing *missing,
                 Error *error);
