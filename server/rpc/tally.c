#include "rpc/tally.h"

#include "base/metrics.h"

#define METHOD_INDEX(method) INDEX_OF_##method,
enum { METHOD_TABLE(METHOD_INDEX) METHOD_COUNT };

#define ERROR_INDEX(constant, name, code) INDEX_OF_##constant,
enum { ERROR_TABLE(ERROR_INDEX) ERROR_KIND_COUNT };

struct Tally {
    Histogram calls[METHOD_COUNT];
    Histogram durable_edits, live_edits;
    Histogram culls, draws, encodings;
    uint64_t errors[ERROR_KIND_COUNT];
    uint64_t moving_frames, settled_frames, frame_bytes;
};

Tally *tally_new(void) {
    return g_new0(Tally, 1);
}

// Several kinds have one name on the wire.
static ErrorKind first_of_name(ErrorKind kind) {
    ErrorKind first = 0;
    while (!g_str_equal(error_kind_name(first), error_kind_name(kind))) {
        first++;
    }
    return first;
}

void tally_call(Tally *tally, const Call *call, const Error *error) {
    for (size_t i = 0; i < METHOD_COUNT; i++) {
        if (METHODS[i] == call->method) {
            histogram_add_since(&tally->calls[i], call->received);
        }
    }
    if (error) {
        tally->errors[first_of_name(error->kind)]++;
    } else if (call->method == &METHOD_EDIT && call->revised) {
        histogram_add_since(call_get(call, "live")->boolean ? &tally->live_edits
                                                            : &tally->durable_edits,
                            call->received);
    }
}

void tally_frame(Tally *tally, const Frame *frame) {
    *(frame->settled ? &tally->settled_frames : &tally->moving_frames) += 1;
    if (frame->attachment) {
        tally->frame_bytes += g_bytes_get_size(frame->attachment);
        histogram_add(&tally->culls, frame->cost.cull_ms / 1000);
        histogram_add(&tally->draws, frame->cost.draw_ms / 1000);
        histogram_add(&tally->encodings, frame->cost.encode_ms / 1000);
    }
}

static void write_frames(const Tally *tally, GString *out) {
    Family stages = metrics_histograms(out, "frame_stage_seconds", "stage",
                                       "Time per stage of the frames that had pixels.");
    family_put_histogram(stages, "cull", &tally->culls);
    family_put_histogram(stages, "draw", &tally->draws);
    family_put_histogram(stages, "encode", &tally->encodings);
    Family frames = metrics_numbers(out, "frames_total", "kind", "Frames sent to views.");
    family_put(frames, "moving", (double)tally->moving_frames);
    family_put(frames, "settled", (double)tally->settled_frames);
    metrics_put(out, "frame_bytes_total", (double)tally->frame_bytes, "Encoded bytes of frames.");
}

static void write_calls(const Tally *tally, GString *out) {
    Family edits = metrics_histograms(out, "edit_seconds", "kind",
                                      "Time from receiving an edit that applies to its reply.");
    family_put_histogram(edits, "durable", &tally->durable_edits);
    family_put_histogram(edits, "live", &tally->live_edits);
    Family calls = metrics_histograms(out, "call_seconds", "method",
                                      "Time from receiving a call to its reply.");
    for (size_t i = 0; i < METHOD_COUNT; i++) {
        if (tally->calls[i].count > 0) {
            family_put_histogram(calls, METHODS[i]->name, &tally->calls[i]);
        }
    }
    Family errors = metrics_numbers(out, "call_errors_total", "kind", "Calls that failed.");
    for (size_t kind = 0; kind < ERROR_KIND_COUNT; kind++) {
        if (first_of_name(kind) == kind) {
            family_put(errors, error_kind_name(kind), (double)tally->errors[kind]);
        }
    }
}

void tally_write(const Tally *tally, GString *out) {
    write_frames(tally, out);
    write_calls(tally, out);
}
