#include "formats/reader/inventor/animation.hpp"

#include <Inventor/VRMLnodes/SoVRMLInterpolator.h>
#include <Inventor/VRMLnodes/SoVRMLTimeSensor.h>
#include <Inventor/engines/SoEngineOutput.h>
#include <Inventor/lists/SoFieldList.h>
#include <Inventor/nodes/SoBlinker.h>
#include <Inventor/nodes/SoPendulum.h>
#include <Inventor/nodes/SoRotor.h>
#include <Inventor/nodes/SoShuttle.h>
#include <Inventor/nodes/SoTransform.h>

#include <algorithm>
#include <functional>

namespace inventor {
namespace {

constexpr int KEYS_PER_CYCLE = 32;

struct Keys {
    std::vector<float> times;
    std::vector<std::string> values;
};

// The engine or node whose output reaches the field, through any ROUTEs and IS mappings between.
SoFieldContainer *driver_of(const SoField *field) {
    std::set<const SoField *> seen = {field};
    for (std::vector<const SoField *> pending = {field}; field && !pending.empty();) {
        const SoField *next = pending.back();
        pending.pop_back();
        SoEngineOutput *output = nullptr;
        if (next->getConnectedEngine(output)) {
            return output->getFieldContainer();
        }
        SoFieldList masters;
        for (int i = next->getConnections(masters) - 1; i >= 0; i--) {
            if (seen.insert(masters[i]).second) {
                pending.push_back(masters[i]);
            }
        }
    }
    return nullptr;
}

// Coin's interpolators do not admit to their common base class.
SoNode *interpolator_of(const SoField *field) {
    auto *driver = as<SoNode>(driver_of(field));
    return field_of<SoMFFloat>(driver, "key") ? driver : nullptr;
}

SoVRMLTimeSensor *timer_of(const SoNode *interpolator) {
    return interpolator ? as<SoVRMLTimeSensor>(driver_of(interpolator->getField("set_fraction")))
                        : nullptr;
}

bool can_move(const SoNode *node, const std::string &field) {
    static const std::set<std::string> MOVABLE = {
        "Transform.translation",      "Transform.rotation",     "Transform.scale",
        "Material.diffuseColor",      "Material.emissiveColor", "Material.transparency",
        "Transform.scaleOrientation", "Viewpoint.position",     "Viewpoint.orientation"};
    return MOVABLE.count(type_of(node) + "." + field) > 0 && !as<const SoTransform>(node);
}

void warn_still(Walk &walk, const SoNode *node, const char *field) {
    model_warn(walk.model, "the animation of a %s's %s is left out", type_of(node).c_str(), field);
}

void add_track(Walk &walk, const SoNode *clock, Fields playback, const Target &target,
               const Keys &keys) {
    std::vector<Animation> &all = walk.graph.animations;
    auto found = std::find_if(all.rbegin(), all.rend(),
                              [&](const Animation &other) { return other.source == clock; });
    Animation &animation =
        found != all.rend() ? *found : all.emplace_back(Animation{clock, std::move(playback)});
    animation.tracks[{target.node, target.field}] = {{"times", json(keys.times)},
                                                     {"values", json_list(keys.values)}};
}

// The only numbers that move are transparencies.
std::vector<std::string> key_values(const SoNode *interpolator, const Target &target) {
    std::vector<std::string> values;
    SoField *field = interpolator->getField("keyValue");
    for (int i = 0; i < static_cast<SoMField *>(field)->getNum(); i++) {
        if (auto *vectors = as<SoMFVec3f>(field)) {
            values.push_back(json((*vectors)[i] + target.offset));
        } else if (auto *rotations = as<SoMFRotation>(field)) {
            const SbRotation &rotation = (*rotations)[i];
            values.push_back(json(target.is_inverse ? rotation.inverse() : rotation));
        } else if (auto *colors = as<SoMFColor>(field)) {
            values.push_back(json((*colors)[i]));
        } else if (auto *numbers = as<SoMFFloat>(field)) {
            values.push_back(json(std::clamp(1 - (*numbers)[i], 0.0F, 1.0F)));
        }
    }
    return values;
}

// A repeated key is a jump, and the last value holds until the cycle ends.
Keys interpolator_keys(const SoNode *interpolator, float seconds, const Target &target) {
    Keys keys = {values_of(*field_of<SoMFFloat>(interpolator, "key")),
                 key_values(interpolator, target)};
    keys.times.resize(std::min(keys.times.size(), keys.values.size()));
    keys.values.resize(keys.times.size());
    float earliest = 0;
    for (float &time : keys.times) {
        time = std::max(earliest, time * seconds);
        earliest = time + std::max(seconds, time) * 1e-6F;
    }
    if (!keys.times.empty() && earliest < seconds) {
        keys.times.push_back(seconds);
        keys.values.push_back(keys.values.back());
    }
    return keys;
}

// One cycle of a node that has `speed`, in cycles a second, and `on`.
void add_cycle(Walk &walk, SoNode *node, const Target &target, int steps,
               const std::function<std::string(float phase)> &value_at) {
    float speed = number_of(node, "speed", 1);
    if (!std::isnormal(speed)) {
        return;
    }
    Keys keys;
    for (int i = 0; i <= steps; i++) {
        float phase = float(i) / float(steps);
        keys.times.push_back(phase / std::abs(speed));
        keys.values.push_back(value_at(speed < 0 ? 1 - phase : phase));
    }
    Fields playback = {{"playing", json(flag_of(node, "on", true))}, {"loop", json(true)}};
    add_track(walk, node, playback, target, keys);
}

// From 0 to 1 and back, slowing at both ends.
float swing(float phase) {
    return (1 - std::cos(phase * 2 * float(M_PI))) / 2;
}

} // namespace

void hold_still(Walk &walk, SoNode *node) {
    SoFieldList fields;
    for (int i = node ? node->getFields(fields) - 1 : -1; i >= 0; i--) {
        SoFieldContainer *driver = fields[i]->isConnected() ? driver_of(fields[i]) : nullptr;
        SbName name;
        if (!driver || as<SoNodeEngine>(node) || !node->getFieldName(fields[i], name)) {
            continue;
        }
        // Other engines are evaluated, as they often only compute a constant.
        if (as<SoNode>(driver)) {
            fields[i]->enableConnection(false);
            if (!is_animated(node, name.getString()) || !can_move(node, name.getString())) {
                warn_still(walk, node, name.getString());
            }
        } else if (!as<SoShuttle>(node) && !as<SoPendulum>(node) && !as<SoBlinker>(node)) {
            model_warn(walk.model,
                       "engines do not run: the fields that they drive stay as at first");
        }
    }
}

bool is_animated(const SoNode *node, const char *name) {
    return timer_of(interpolator_of(node->getField(name)));
}

void animate(Walk &walk, SoNode *node, const char *name, const Target &target) {
    const SoNode *interpolator = interpolator_of(node ? node->getField(name) : nullptr);
    const SoVRMLTimeSensor *timer = timer_of(interpolator);
    if (!timer) {
        return;
    }
    auto seconds = static_cast<float>(timer->cycleInterval.getValue().getValue());
    Keys keys = interpolator_keys(interpolator, seconds, target);
    if (!target.node || keys.times.empty() || !(seconds > 0)) {
        warn_still(walk, node, name);
        return;
    }
    // One that runs once waits for an event, or ended long ago.
    bool loops = timer->loop.getValue();
    bool plays = loops && timer->enabled.getValue() &&
                 timer->stopTime.getValue() <= timer->startTime.getValue();
    add_track(walk, timer, {{"playing", json(plays)}, {"loop", json(loops)}}, target, keys);
}

void animate_mover(Walk &walk, SoNode *node, Handle transform) {
    if (as<SoRotor>(node)) {
        SbVec3f axis;
        float start = 0;
        rotation_of(node, "rotation").getValue(axis, start);
        add_cycle(walk, node, {transform, "rotation"}, 4, [&](float phase) {
            return json(SbRotation(axis, start + phase * 2 * float(M_PI)));
        });
    } else if (as<SoPendulum>(node)) {
        SbRotation from = rotation_of(node, "rotation0"), to = rotation_of(node, "rotation1");
        add_cycle(walk, node, {transform, "rotation"}, KEYS_PER_CYCLE,
                  [&](float phase) { return json(SbRotation::slerp(from, to, swing(phase))); });
    } else if (auto *shuttle = as<SoShuttle>(node)) {
        SbVec3f from = shuttle->translation0.getValue(), to = shuttle->translation1.getValue();
        add_cycle(walk, node, {transform, "translation"}, KEYS_PER_CYCLE,
                  [&](float phase) { return json(from + (to - from) * swing(phase)); });
    }
}

void animate_blinker(Walk &walk, SoNode *node, Handle choice, int count) {
    if (!as<SoBlinker>(node) || count == 0 || !flag_of(node, "on", true)) {
        return;
    }
    // An only child goes on and off.
    int steps = std::max(count, 2);
    add_cycle(walk, node, {choice, "which"}, steps, [&](float phase) {
        int which = static_cast<int>(std::lround(phase * float(steps))) % steps;
        return which < count ? json(which) : json("none");
    });
}

} // namespace inventor
