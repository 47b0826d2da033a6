// Opens a stored scene: its checkpoint, the revisions after that, and its live values. No limit
// applies. The main thread does its share in slices, between other work.
#pragma once

#include "document/ledger.h"

// `done` gets a published document, or NULL and the reason. Nothing may write the scene meanwhile.
void load_document(Journal *journal, Library *library, const char *name, const Summary *summary,
                   void (*done)(void *data, Document *document, const Error *error), void *data);
