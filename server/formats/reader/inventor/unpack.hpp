// From a file as it was saved to bytes that Coin's parser accepts.
#pragma once

#include "formats/reader/inventor/bridge.hpp"

namespace inventor {

// Undoes gzip and a byte order mark, and gives the first line a spelling that Coin knows. Throws a
// Refusal if the file is neither Inventor nor VRML.
std::string unpack(GBytes *file);

// The text of a PROTO that draws nothing, with the interface of the EXTERNPROTO that `text` ends
// in.
std::string stand_in_for_extern(std::string_view text);

} // namespace inventor
