#include "draw/slices.h"

#include "draw/selection.h"

// A line is widened into several triangles.
static const double ELEMENT_WORK[] = {
    [TOPOLOGY_POINTS] = 1, [TOPOLOGY_LINES] = 4, [TOPOLOGY_TRIANGLES] = 1};

static double instance_work(const DrawList *list, const DrawState *state,
                            const DrawCommand *command, double pixel_work) {
    double lights = (double)list->lightings.items[state->lighting].lights.count;
    return INSTANCE_WORK +
           ELEMENT_WORK[state->topology] * command->piece.index_count / state->topology +
           pixel_work * (1 + lights) / 2 * command->pixels / command->instance_count;
}

// As much of the command as `*work` allows, or some if the slice would otherwise be empty: whole
// instances, or else a run of one's elements.
static DrawCommand take_part(const DrawCommand *command, Topology topology, double each,
                             Bookmark *bookmark, double *work) {
    DrawCommand part = *command;
    part.first_instance += bookmark->instance;
    part.instance_count -= bookmark->instance;
    if (bookmark->index == 0 && each <= *work) {
        part.instance_count = (uint32_t)lesser(part.instance_count, *work / each);
        bookmark->instance += part.instance_count;
        *work -= each * part.instance_count;
        return part;
    }
    uint32_t whole = command->piece.index_count;
    uint32_t allowed = ((uint32_t)lesser(whole, *work / each * whole) / topology + 1) * topology;
    part.instance_count = 1;
    part.piece.first_index += bookmark->index;
    part.piece.index_count = MIN(whole - bookmark->index, allowed);
    bookmark->index = (bookmark->index + part.piece.index_count) % whole;
    bookmark->instance += bookmark->index == 0;
    *work -= each * part.piece.index_count / whole;
    return part;
}

DrawList slice_next(const DrawList *list, Bookmark *bookmark, double work, double pixel_work) {
    DrawList slice = *list;
    slice.batches = (__typeof__(slice.batches)){0};
    slice.commands = (__typeof__(slice.commands)){0};
    for (bool new_batch = true; work > 0 && !slices_are_done(list, bookmark);) {
        const Batch *batch = &list->batches.items[bookmark->batch];
        if (new_batch) {
            bool from_start = bookmark->command == batch->first_command &&
                              bookmark->instance == 0 && bookmark->index == 0;
            list_push(&slice.batches, (Batch){batch->state, slice.commands.count, 0,
                                              batch->clears_depth && from_start});
        }
        const DrawCommand *command = &list->commands.items[bookmark->command];
        double each = instance_work(list, &batch->state, command, pixel_work);
        list_push(&slice.commands,
                  take_part(command, batch->state.topology, each, bookmark, &work));
        list_last(&slice.batches)->command_count++;
        if (bookmark->instance == command->instance_count) {
            *bookmark = (Bookmark){bookmark->batch, bookmark->command + 1};
        }
        new_batch = bookmark->command == batch->first_command + batch->command_count;
        bookmark->batch += new_batch;
    }
    if (slice.commands.count > 0) {
        uint32_t first = slice.commands.items[0].first_instance;
        LIST_EACH (command, &slice.commands) {
            command->first_instance -= first;
        }
        const DrawCommand *last = list_last(&slice.commands);
        slice.instances.items += first;
        slice.instances.count = last->first_instance + last->instance_count;
    }
    return slice;
}

void slice_clear(DrawList *slice) {
    list_free(&slice->batches);
    list_free(&slice->commands);
}
