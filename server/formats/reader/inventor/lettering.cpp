// Text2, Text3, AsciiText and VRML 97's Text, as `text` nodes in the scene's own font.

#include <Inventor/nodes/SoText2.h>
#include <Inventor/nodes/SoText3.h>

#include <algorithm>

#include "formats/reader/inventor/primitives.hpp"

namespace inventor {
namespace {

// How many pixels the diagonal of the model is taken to fill.
constexpr float DIAGONAL_PIXELS = 500;

const char *alignment_of(SoNode *text, const SoNode *style) {
    std::string justify = string_of(style, "justify");
    // The three Inventor types number these alike.
    int justification = value_of<SoSFEnum, int>(text, "justification", SoText3::LEFT);
    return justification == SoText3::RIGHT || justify == "END"       ? "right"
           : justification == SoText3::CENTER || justify == "MIDDLE" ? "center"
                                                                     : "left";
}

// Its front is at z = 0, and it reaches back by 1, or as far as its profile.
void extrude(Walk &walk, Fields &fields) {
    float depth = 0;
    for (const auto &outline : profile_outlines(walk)) {
        model_warn(walk.model, "the bevel of a Text3 is left out");
        for (const SbVec2f &point : outline) {
            depth = std::max(depth, point[0]);
        }
    }
    depth = depth > 0 ? depth : 1;
    SbMatrix back;
    back.setTranslate({0, 0, -depth / 2});
    fields["depth"] = json(depth);
    fields["shape_matrix"] = json(back);
}

} // namespace

void describe_text(Walk &walk, SoNode *text, Fields &fields) {
    model_warn(walk.model, "text is set in the default font, at its own spacing");
    std::string lines;
    for (const std::string &line : strings_of(text, "string")) {
        lines += line + "\n";
    }
    fields["text"] = json(lines.substr(0, lines.size() - 1));
    const SoNode *style = node_of(text, "fontStyle");
    fields["align"] = json(alignment_of(text, style));
    float size = text->getField("fontStyle") ? number_of(style, "size", 1)
                 : as<SoText2>(text)         ? screen_text_size(walk)
                                             : walk.action->getFontSize();
    fields["size"] = json(std::abs(size));
    if (as<SoText2>(text)) {
        model_warn(walk.model, "a Text2 has a size in the scene, and not in pixels");
        fields["billboard"] = json(true);
        fields["shading"] = json("unlit");
    } else if (value_of<SoSFBitMask, int>(text, "parts", SoText3::FRONT) != SoText3::FRONT) {
        extrude(walk, fields);
    }
}

float screen_text_size(Walk &walk) {
    return std::abs(walk.action->getFontSize()) / world_scale(walk);
}

void size_screen_texts(Walk &walk) {
    float diagonal = walk.extent.isEmpty() ? 0 : walk.extent.getSize().length();
    float pixel = (diagonal > 0 ? diagonal : 1) / DIAGONAL_PIXELS;
    for (const auto &[handle, size] : walk.screen_texts) {
        walk.graph.nodes[handle - 1].fields["size"] = json(size * pixel);
    }
}

} // namespace inventor
