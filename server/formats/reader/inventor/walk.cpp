#include "formats/reader/inventor/walk.hpp"

#include <Inventor/misc/SoChildList.h>
#include <Inventor/nodes/SoCallback.h>

#include <new>

#include "formats/reader/inventor/animation.hpp"
#include "formats/reader/inventor/primitives.hpp"

extern "C" {
#include "formats/reader/sandbox.h"
}

namespace inventor {
namespace {

constexpr size_t MOST_DEPTH = 1000;
constexpr size_t MOST_VISITS = 5000000;

using Converter = Handle (*)(Walk &, SoNode *);

Handle ignore(Walk & /*walk*/, SoNode * /*node*/) {
    return NOTHING;
}

// A node that describes its own fields may bring others to show in its place.
Handle convert_unknown(Walk &walk, SoNode *node) {
    if (SoNode *alternative = node_of(node, "alternateRep")) {
        return convert(walk, alternative);
    }
    model_warn(walk.model, "nodes of types that are not part of the format are left out");
    return NOTHING;
}

// Coin's names of types, between spaces. A type that is not here counts as the one it derives from.
const struct {
    const char *types;
    Converter convert;
} CONVERTERS[] = {
    {" Group BaseKit NodeKitListPart ", convert_group},
    {" Separator VRMLParent ", convert_separator},
    {" TransformSeparator ", convert_transform_separator},
    {" WWWAnchor VRMLAnchor ", convert_anchor},
    {" Switch VRMLSwitch ", convert_switch},
    {" LOD LevelOfDetail VRMLLOD ", convert_levels},
    {" Array MultipleCopy ", convert_copies},
    {" File WWWInline VRMLInline ", convert_inclusion},
    {" Transform Translation Rotation Scale ", convert_transform},
    {" MatrixTransform RotationXYZ Units ResetTransform ", convert_matrix},
    {" Material BaseColor PackedColor VertexProperty ", convert_material},
    {" DrawStyle LightModel ", convert_style},
    {" Texture2 ", convert_texture},
    {" VRMLShape ", convert_vrml_shape},
    {" Shape ", convert_shape},
    {" Light VRMLLight ", convert_light},
    {" Environment ", convert_environment},
    {" PerspectiveCamera OrthographicCamera VRMLViewpoint ", convert_camera},
    {" VRMLFog VRMLNavigationInfo ", convert_bindable},
    {" Coordinate3 Coordinate4 Normal NormalBinding MaterialBinding ShapeHints Complexity Font "
     "PickStyle Profile ProfileCoordinate2 ProfileCoordinate3 Texture2Transform TextureCoordinate2 "
     "TextureCoordinateBinding TextureCoordinateDefault TextureCoordinatePlane ",
     convert_property},
    {" Info Label Callback EventCallback CacheHint PolygonOffset TransparencyType SurroundScale "
     "TextureScalePolicy SoProto VRMLWorldInfo VRMLTimeSensor VRMLPositionInterpolator "
     "VRMLOrientationInterpolator VRMLScalarInterpolator VRMLColorInterpolator ",
     ignore},
    {" UnknownNode ", convert_unknown},
    {" Node Dragger Image ", leave_out},
};

Converter converter_of(SoType type) {
    std::string word = std::string(" ") + type.getName().getString() + " ";
    for (const auto &row : CONVERTERS) {
        if (strstr(row.types, word.c_str())) {
            return row.convert;
        }
    }
    return converter_of(type.getParent());
}

Handle convert_afresh(Walk &walk, SoNode *node) {
    if (!walk.ancestors.insert(node).second) {
        walk.context_reads++;
        model_warn(walk.model, "'%s' is used inside itself, and is left out there",
                   name_of(node).c_str());
        return NOTHING;
    }
    if (walk.ancestors.size() > MOST_DEPTH) {
        throw Refusal{ERROR_LIMIT, "its nodes are nested too deeply"};
    }
    hold_still(walk, node);
    Handle handle = converter_of(node->getTypeId())(walk, node);
    walk.ancestors.erase(node);
    return handle;
}

void convert_document(Walk &walk) {
    Handles content = convert_all(walk, walk.document->roots);
    size_screen_texts(walk);
    Handles children = surroundings(walk);
    children.insert(children.end(), content.begin(), content.end());
    graph_write(walk.graph, add(walk, {"group", nullptr, default_appearance(), children}),
                walk.model);
}

// Coin's state exists only while an action is applied, so the walk runs inside a Callback node.
bool walk_document(Library &library, const Document &document, Error *error) {
    SoCallbackAction action;
    struct Run {
        Walk walk;
        Error *error;
        bool ok;
    } run = {{library, library.model, &action, &document}, error, true};
    run.walk.ancestors.insert(&document);
    primitives_listen(run.walk);
    auto *start = new SoCallback;
    start->ref();
    start->setCallback(
        [](void *data, SoAction * /*action*/) {
            auto *started = static_cast<Run *>(data);
            try {
                convert_document(started->walk);
            } catch (const Refusal &refusal) {
                started->ok = fail(started->error, refusal.kind, "%s", refusal.message.c_str());
            }
        },
        &run);
    action.apply(start);
    return run.ok;
}

} // namespace

// A node that passes no state on is converted once for each state that it meets.
Handle convert(Walk &walk, SoNode *node) {
    if (++walk.visits > MOST_VISITS) {
        throw Refusal{ERROR_LIMIT, "its shared nodes unfold into more than " +
                                       std::to_string(MOST_VISITS) + " different uses"};
    }
    if (!node) {
        return NOTHING;
    }
    const State before = walk.state, &after = walk.state;
    auto key = std::tuple(node, before.properties, before.which, before.is_lit, before.is_hidden);
    if (auto known = walk.results.find(key); known != walk.results.end()) {
        return known->second;
    }
    size_t context_reads = walk.context_reads;
    Handle handle = convert_afresh(walk, node);
    if (walk.context_reads == context_reads && after.properties == before.properties &&
        after.world == before.world && after.which == before.which &&
        after.is_lit == before.is_lit) {
        walk.results[key] = handle;
    }
    return handle;
}

Handle convert_property(Walk &walk, SoNode *node) {
    auto &sequences = walk.property_sequences;
    walk.state.properties =
        sequences.try_emplace({walk.state.properties, node}, sequences.size() + 1).first->second;
    walk.action->traverse(node);
    return NOTHING;
}

Handle leave_out(Walk &walk, SoNode *node) {
    model_warn(walk.model, "%s nodes are left out", type_of(node).c_str());
    return NOTHING;
}

float world_scale(Walk &walk) {
    walk.context_reads++;
    float scale = std::cbrt(std::abs(walk.state.world.det3()));
    return std::isnormal(scale) ? scale : 1;
}

} // namespace inventor

bool inventor_read(const Source *source, Model *model, Error *error) {
    std::set_new_handler(sandbox_exit_for_memory);
    inventor::library_start();
    inventor::Library library = {source, model};
    try {
        const inventor::Document &document = inventor::library_read(library, source->main);
        if (document.is_vrml) {
            model_set_up(model, "y");
        }
        return inventor::walk_document(library, document, error);
    } catch (const inventor::Refusal &refusal) {
        return fail(error, refusal.kind, "%s", refusal.message.c_str());
    }
}
