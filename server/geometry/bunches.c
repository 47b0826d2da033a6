#include "geometry/bunches.h"

#include "geometry/math3d.h"

enum { MOST_SAMPLES = 256, MOST_ROUNDS = 64 };

static int longest_axis(const Member *members, size_t count) {
    Box bounds = BOX_EMPTY;
    for (size_t i = 0; i < count; i += count / MOST_SAMPLES + 1) {
        box_add_point(&bounds, vec3_from_floats(members[i].at));
    }
    return vec3_largest_axis(box_size(&bounds));
}

static void swap(Member *a, Member *b) {
    Member held = *a;
    *a = *b;
    *b = held;
}

// Hoare's selection. It gives up on a run of bad pivots, which costs only compactness.
static void put_least_first(Member *members, size_t count, size_t wanted, int axis) {
    ptrdiff_t low = 0, high = (ptrdiff_t)count - 1;
    for (int round = 0; low < high && round < MOST_ROUNDS; round++) {
        float pivot = members[low + (ptrdiff_t)((double)(high - low) * 0.618)].at[axis];
        ptrdiff_t left = low, right = high;
        while (left <= right) {
            while (members[left].at[axis] < pivot) {
                left++;
            }
            while (members[right].at[axis] > pivot) {
                right--;
            }
            if (left <= right) {
                swap(&members[left++], &members[right--]);
            }
        }
        low = (ptrdiff_t)wanted > right ? left : low;
        high = (ptrdiff_t)wanted < left ? right : high;
    }
}

static void split(Member *members, size_t first, size_t count, size_t parts, Bunches *bunches) {
    if (parts <= 1) {
        list_push(bunches, first);
        return;
    }
    size_t before = count * (parts / 2) / parts;
    put_least_first(members + first, count, before, longest_axis(members + first, count));
    split(members, first, before, parts / 2, bunches);
    split(members, first + before, count - before, parts - parts / 2, bunches);
}

Bunches bunches_form(Member *members, size_t count, size_t most) {
    Bunches bunches = {0};
    split(members, 0, count, (count + most - 1) / most, &bunches);
    list_push(&bunches, count);
    return bunches;
}
