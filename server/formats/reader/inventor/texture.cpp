// Textures, from supplied files and from pixels in the model. Each goes on the shapes that use it,
// since a scene's state cannot switch a texture off again.

#include <Inventor/VRMLnodes/SoVRMLMovieTexture.h>
#include <Inventor/nodes/SoTexture2.h>
#include <png.h>

#include "formats/reader/inventor/walk.hpp"

extern "C" {
#include "image/image.h"
}

namespace inventor {
namespace {

// Coin's rows run bottom up, which libpng takes as a negative stride. Null if there are no pixels.
GBytes *embedded_image(const SoSFImage *field) {
    static const png_uint_32 FORMATS[] = {PNG_FORMAT_GRAY, PNG_FORMAT_GA, PNG_FORMAT_RGB,
                                          PNG_FORMAT_RGBA};
    SbVec2s size(0, 0);
    int channels = 0;
    const uint8_t *pixels = field ? field->getValue(size, channels) : nullptr;
    if (!pixels || size[0] <= 0 || size[1] <= 0 || channels < 1 || channels > 4) {
        return nullptr;
    }
    png_image image = {nullptr, PNG_IMAGE_VERSION, png_uint_32(size[0]), png_uint_32(size[1]),
                       FORMATS[channels - 1]};
    png_alloc_size_t length = PNG_IMAGE_PNG_SIZE_MAX(image);
    g_autofree void *file = g_malloc(length);
    return png_image_write_to_memory(&image, file, &length, 0, pixels, -size[0] * channels, nullptr)
               ? g_bytes_new(file, length)
               : nullptr;
}

struct Content {
    bool has_color = false, has_holes = false, has_translucency = false;
};

Content content_of(GBytes *file) {
    Content content;
    Pixels pixels = {};
    Error error;
    const auto *data = static_cast<const uint8_t *>(g_bytes_get_data(file, nullptr));
    if (image_decode(data, g_bytes_get_size(file), &pixels, &error)) {
        for (size_t i = 0; i < size_t(pixels.width) * pixels.height; i++) {
            const uint8_t *rgba = pixels.rgba + 4 * i;
            content.has_color |= rgba[0] != rgba[1] || rgba[1] != rgba[2];
            content.has_holes |= rgba[3] == 0;
            content.has_translucency |= rgba[3] != 0 && rgba[3] != UINT8_MAX;
        }
        g_free(pixels.rgba);
    }
    return content;
}

GBytes *image_of(Walk &walk, const SoNode *node, const std::vector<std::string> &urls) {
    if (const SourceFile *file = library_find(walk.library, walk.document->file, urls)) {
        return g_bytes_ref(file->bytes);
    }
    GBytes *embedded = embedded_image(field_of<SoSFImage>(node, "image"));
    if (!embedded && !urls.empty()) {
        model_warn(walk.model, "the texture '%s' is not among the supplied files", urls[0].c_str());
    }
    return embedded;
}

std::string wrap_of(const SoNode *node, const char *wrap, const char *repeat) {
    bool clamps = value_of<SoSFEnum, int>(node, wrap, SoTexture2::REPEAT) == SoTexture2::CLAMP ||
                  !flag_of(node, repeat, true);
    return json(clamps ? "clamp" : "repeat");
}

Texture texture_of(Walk &walk, SoNode *node) {
    if (as<SoVRMLMovieTexture>(node)) {
        leave_out(walk, node);
        return {};
    }
    auto urls = strings_of(node, as<SoTexture2>(node) ? "filename" : "url");
    g_autoptr(GBytes) image = image_of(walk, node, urls);
    const char *label = urls.empty() ? "image" : urls[0].c_str();
    const char *asset = image ? model_add_image(walk.model, image, label) : nullptr;
    if (!asset) {
        return {};
    }
    Fields sampler = {{"asset", json(asset)},
                      {"wrap_u", wrap_of(node, "wrapS", "repeatS")},
                      {"wrap_v", wrap_of(node, "wrapT", "repeatT")}};
    Texture texture = {{{"texture", json(sampler)}}};
    Content content = content_of(image);
    int model = value_of<SoSFEnum, int>(node, "model", SoTexture2::MODULATE);
    bool has_alpha = content.has_holes || content.has_translucency;
    if (model == SoTexture2::BLEND || (model == SoTexture2::DECAL && has_alpha)) {
        model_warn(walk.model, "textures that blend with a surface's colour multiply it instead");
    } else {
        // In VRML 97 only a grey texture is tinted by the material.
        texture.replaces_color =
            as<SoTexture2>(node) ? model != SoTexture2::MODULATE : content.has_color;
    }
    if (has_alpha && model != SoTexture2::DECAL) {
        texture.fields["alpha_mode"] = json(content.has_translucency ? "blend" : "mask");
    }
    return texture;
}

} // namespace

Handle convert_texture(Walk &walk, SoNode *node) {
    auto [entry, is_new] = walk.textures.try_emplace(node);
    Texture &texture = entry->second;
    if (is_new) {
        texture = texture_of(walk, node);
        // Coin makes texture coordinates only while it has an image.
        const unsigned char white = UINT8_MAX;
        auto *stand_in = new SoTexture2;
        stand_in->ref();
        if (!texture.fields.empty()) {
            stand_in->image.setValue({1, 1}, 1, &white);
        }
        texture.stand_in = stand_in;
    }
    walk.state.texture = texture.fields.empty() ? nullptr : &texture;
    return convert_property(walk, texture.stand_in);
}

} // namespace inventor
