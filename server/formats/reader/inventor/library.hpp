// Parses supplied files with Coin, each once. Coin is given their bytes, and never a path.
#pragma once

#include <map>

#include "formats/reader/inventor/bridge.hpp"

namespace inventor {

// Its nodes are never freed: the process ends soon, and Coin would recurse to any depth.
struct Document {
    const SourceFile *file = nullptr;
    bool is_vrml = false, is_vrml97 = false;
    std::vector<SoNode *> roots;
};

struct Library {
    const Source *source;
    Model *model;
    std::map<const SourceFile *, Document> documents;
};

// Sets Coin up, once for the process.
void library_start();

// Throws a Refusal if the file cannot be parsed.
const Document &library_read(Library &library, const SourceFile *file);

// The first of the URLs or paths that is among the supplied files, or null.
const SourceFile *library_find(Library &library, const SourceFile *from,
                               const std::vector<std::string> &urls);

// Finds and reads a file that `from` includes. Null, with a warning, if either fails.
const Document *library_include(Library &library, const SourceFile *from,
                                const std::vector<std::string> &urls);

} // namespace inventor
