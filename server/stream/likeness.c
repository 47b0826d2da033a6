// Comparing view settings by value.
#include <string.h>
#include <xxhash.h>

#include "stream/view_settings.h"

enum { LENS_NUMBERS = 28 };

static void numbers_of(const ViewSettings *settings, double numbers[LENS_NUMBERS]) {
    const Viewpoint *v = &settings->camera->viewpoint;
    const Vec3 vectors[] = {v->position, v->target, v->up, v->axes[0], v->axes[1], v->axes[2]};
    Intrinsics lens = intrinsics_fitted(&v->intrinsics, settings->width, settings->height);
    const double rest[] = {v->orthographic, v->fov,  v->height, v->near, v->far,
                           v->opengl_axes,  lens.fx, lens.fy,   lens.cx, lens.cy};
    G_STATIC_ASSERT(sizeof vectors + sizeof rest == LENS_NUMBERS * sizeof(double));
    memcpy(numbers, vectors, sizeof vectors);
    memcpy(numbers + LENS_NUMBERS - G_N_ELEMENTS(rest), rest, sizeof rest);
}

static bool same_numbers(const double *a, const double *b, size_t count) {
    bool same = true;
    for (size_t i = 0; i < count; i++) {
        same &= a[i] == b[i];
    }
    return same;
}

static bool same_ref(const NodeRef *a, const NodeRef *b) {
    bool same = a->is_path == b->is_path && a->steps.count == b->steps.count;
    for (size_t i = 0; same && i < a->steps.count; i++) {
        const Step *one = &a->steps.items[i], *other = &b->steps.items[i];
        same = one->place == other->place && one->entry == other->entry &&
               strcmp(one->id, other->id) == 0;
    }
    return same;
}

static bool same_refs(const NodeRefs *a, const NodeRefs *b) {
    bool same = a && b && a->count == b->count;
    for (size_t i = 0; same && i < a->count; i++) {
        same = same_ref(&a->items[i], &b->items[i]);
    }
    return same || a == b;
}

static bool same_camera(const ViewSettings *one, const ViewSettings *other) {
    const CameraChoice *a = one->camera, *b = other->camera;
    if (a == b || !a || !b) {
        return a == b;
    }
    double first[LENS_NUMBERS], second[LENS_NUMBERS];
    numbers_of(one, first);
    numbers_of(other, second);
    return a->kind == b->kind && same_numbers(first, second, LENS_NUMBERS) &&
           same_refs(&a->nodes, &b->nodes);
}

typedef struct {
    const void *start;
    size_t size;
} Content;

// Each request has its own copy of a text, a matrix or a colour's name.
static Content content_of(const FieldSet *set, size_t index) {
    const Value *value = field_value(set, index);
    switch (node_type_field(set->type, index)->kind) {
    case FIELD_COLOR:
        return (Content){value->color.rgb, sizeof value->color.rgb};
    case FIELD_TEXT:
    case FIELD_NODE:
    case FIELD_META:
        return (Content){value->text, strlen(value->text)};
    case FIELD_NUMBERS:
        return (Content){value->list->len ? value->list->data : "",
                         value->list->len * sizeof(double)};
    case FIELD_MATRIX:
        return (Content){value->matrix, sizeof *value->matrix};
    case FIELD_LENS:
        return (Content){value->intrinsics, sizeof *value->intrinsics};
    default:
        return (Content){value,
                         field_set_wide(set) & FIELD_BIT(index) ? sizeof(Value) : sizeof(double)};
    }
}

static bool same_fields(const FieldSet *a, const FieldSet *b) {
    if (a->type != b->type || a->mask != b->mask) {
        return false;
    }
    MASK_EACH (index, a->mask) {
        Content one = content_of(a, index), other = content_of(b, index);
        if (one.size != other.size || memcmp(one.start, other.start, one.size) != 0) {
            return false;
        }
    }
    return true;
}

static bool same_overrides(const Overrides *a, const Overrides *b) {
    bool same = a && b && a->count == b->count;
    for (size_t i = 0; same && i < a->count; i++) {
        const Override *one = &a->items[i], *other = &b->items[i];
        same = same_ref(&one->target, &other->target) && one->unset == other->unset &&
               same_fields(one->fields, other->fields);
    }
    return same || a == b;
}

bool view_settings_show_alike(const ViewSettings *a, const ViewSettings *b) {
    return a->flats.shown == b->flats.shown && a->flats.whole == b->flats.whole &&
           a->width == b->width && a->height == b->height && a->backdrop == b->backdrop &&
           same_numbers(a->background.at, b->background.at, 3) && same_camera(a, b) &&
           same_refs(a->only, b->only) && same_overrides(a->overrides, b->overrides) &&
           section_equal(&a->clip.section, &b->clip.section) &&
           grid_equal(&a->overlays.grid, &b->overlays.grid) &&
           same_refs(a->outlined[OUTLINE_HOVER], b->outlined[OUTLINE_HOVER]) &&
           same_refs(a->outlined[OUTLINE_SELECTION], b->outlined[OUTLINE_SELECTION]);
}

static uint64_t mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * UINT64_C(0x9E3779B97F4A7C15);
    return hash ^ hash >> 32;
}

static uint64_t mix_words(uint64_t hash, const void *words, size_t count) {
    for (size_t i = 0; i < count; i++) {
        uint64_t word = 0;
        memcpy(&word, (const char *)words + i * sizeof word, sizeof word);
        hash = mix(hash, word << 1); // without the sign, for the sake of -0
        hash = mix(hash, word << 1 ? word >> 63 : 0);
    }
    return hash;
}

static uint64_t mix_ref(uint64_t hash, const NodeRef *ref) {
    LIST_EACH (step, &ref->steps) {
        hash = mix(mix(mix(hash, g_str_hash(step->id)), step->place), (uint64_t)step->entry);
    }
    return hash;
}

static uint64_t mix_refs(uint64_t hash, const NodeRefs *refs) {
    for (size_t i = 0; refs && i < refs->count; i++) {
        hash = mix_ref(hash, &refs->items[i]);
    }
    return hash;
}

static uint64_t mix_override(uint64_t hash, const Override *override) {
    hash = mix(mix_ref(hash, &override->target), override->fields->mask);
    MASK_EACH (index, override->fields->mask) {
        Content content = content_of(override->fields, index);
        hash = mix(hash, XXH3_64bits(content.start, content.size));
    }
    return hash;
}

guint view_settings_hash(const ViewSettings *settings) {
    uint64_t hash = mix((uintptr_t)settings->flats.shown, (uint64_t)settings->width);
    hash = mix_words(mix(hash, (uint64_t)settings->height), settings->background.at, 3);
    if (settings->camera) {
        double numbers[LENS_NUMBERS];
        numbers_of(settings, numbers);
        hash = mix_refs(mix_words(hash, numbers, LENS_NUMBERS), &settings->camera->nodes);
    }
    for (size_t i = 0; i < settings->clip.section.count; i++) {
        hash = mix_words(hash, &settings->clip.section.planes[i].kept, 4);
    }
    for (size_t i = 0; settings->overrides && i < settings->overrides->count; i++) {
        hash = mix_override(hash, &settings->overrides->items[i]);
    }
    hash = mix_refs(hash, settings->outlined[OUTLINE_SELECTION]);
    return (guint)mix_refs(hash, settings->only);
}
