// The walk that turns Coin's nodes into the graph's, and the functions for each kind of node.
//
// Transforms, materials, lights and fog become nodes, and pass their state on by the scene's own
// rule. What that state has no place for, such as coordinates and bindings, goes through Coin's
// state into the shapes. Each convert function gives NOTHING for a node that leaves no trace.
#pragma once

#include <Inventor/SbBox3f.h>
#include <Inventor/actions/SoCallbackAction.h>
#include <Inventor/misc/SoState.h>

#include <set>
#include <tuple>

#include "formats/reader/inventor/graph.hpp"
#include "formats/reader/inventor/library.hpp"

namespace inventor {

struct Texture {
    Fields fields; // empty if it shows nothing
    bool replaces_color = false;
    SoNode *stand_in = nullptr; // for Coin's state
};

// What is inherited besides Coin's state.
struct State {
    size_t properties = 0; // the same number for the same property nodes in the same order
    SbMatrix world = SbMatrix::identity();
    int which = -1; // the choice that a Switch can inherit
    const Texture *texture = nullptr;
    bool is_lit = false;
    bool is_hidden = false; // in a child that a switch passes over
};

struct Primitives;

struct Walk {
    Library &library;
    Model *model;
    SoCallbackAction *action;
    const Document *document;
    Graph graph;
    State state;
    Primitives *primitives = nullptr; // of the shape that Coin is going through

    std::set<const void *> ancestors; // nodes and documents
    size_t visits = 0;
    // Rises whenever a result depends on `world`, `which` or the ancestors, and so cannot be
    // reused.
    size_t context_reads = 0;
    std::map<std::pair<size_t, const SoNode *>, size_t> property_sequences;
    std::map<std::tuple<const SoNode *, size_t, int, bool, bool>, Handle> results;
    std::map<const SoNode *, Texture> textures;

    SbBox3f extent;                       // roughly, of all that is drawn
    std::map<Handle, float> screen_texts; // their sizes, in pixels divided by their scale
    bool has_lights = false, has_unlit_surface = false, has_view = false;
    SbRotation first_view = SbRotation::identity();
    const SoNode *environment = nullptr, *vrml_fog = nullptr, *navigation = nullptr;
};

// Puts back both states when it ends.
class Scope {
  public:
    explicit Scope(Walk &walk) : owner(walk), saved(walk.state) {
        owner.action->getState()->push();
    }
    Scope(const Scope &) = delete;
    Scope &operator=(const Scope &) = delete;
    ~Scope() {
        owner.action->getState()->pop();
        owner.state = saved;
    }

  private:
    Walk &owner;
    State saved;
};

inline Handle add(Walk &walk, Node node) {
    return graph_add(walk.graph, std::move(node));
}

// walk.cpp

Handle convert(Walk &walk, SoNode *node);
// Lets Coin apply the node to its state.
Handle convert_property(Walk &walk, SoNode *node);
// Warns that nodes of its type are left out.
Handle leave_out(Walk &walk, SoNode *node);
// How many times longer than here a length is in the world, on average over the axes.
float world_scale(Walk &walk);

// groups.cpp

Handles convert_all(Walk &walk, const std::vector<SoNode *> &nodes);
Handle convert_group(Walk &walk, SoNode *node);
Handle convert_separator(Walk &walk, SoNode *node);
Handle convert_transform_separator(Walk &walk, SoNode *node);
Handle convert_anchor(Walk &walk, SoNode *node);
Handle convert_switch(Walk &walk, SoNode *node);
Handle convert_levels(Walk &walk, SoNode *node);
Handle convert_copies(Walk &walk, SoNode *node);
Handle convert_inclusion(Walk &walk, SoNode *node);

// transforms.cpp

// Applies the translation, rotation, scale and centre that the node has, and gives their fields.
Fields place(Walk &walk, SoNode *node);
// For VRML 97's Transform: a group with those fields, and the tracks that move them.
Handle add_placed_group(Walk &walk, SoNode *node, Fields fields, Handles children);
// The nearest matrix that a scene accepts.
SbMatrix affine(Walk &walk, SbMatrix matrix);
Handle convert_transform(Walk &walk, SoNode *node);
Handle convert_matrix(Walk &walk, SoNode *node);

// appearance.cpp

// What Inventor draws with before any node says otherwise.
Fields default_appearance();
Handle convert_material(Walk &walk, SoNode *node);
Handle convert_style(Walk &walk, SoNode *node);
Handle convert_vrml_shape(Walk &walk, SoNode *node);

// texture.cpp

Handle convert_texture(Walk &walk, SoNode *node);

// shapes.cpp

// `node` has the source and the fields that the result starts from.
Handle convert_geometry(Walk &walk, SoNode *geometry, Node node);
Handle convert_shape(Walk &walk, SoNode *node);

// lettering.cpp

// Sets the fields of a `text` node.
void describe_text(Walk &walk, SoNode *text, Fields &fields);
// The size of a Text2 before size_screen_texts.
float screen_text_size(Walk &walk);
// Turns sizes in pixels into lengths, once the model's extent is known.
void size_screen_texts(Walk &walk);

// lights.cpp

Handle convert_light(Walk &walk, SoNode *node);
Handle convert_environment(Walk &walk, SoNode *node);
Handle convert_camera(Walk &walk, SoNode *node);
// VRML 97's Fog and NavigationInfo, which act on the whole world.
Handle convert_bindable(Walk &walk, SoNode *node);
// What must stand before the whole model: its fog, and the lights that a viewer would add.
Handles surroundings(Walk &walk);

} // namespace inventor
