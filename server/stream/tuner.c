#include "stream/tuner.h"

#include <glib.h>
#include <math.h>

enum { FRAME_TIME_US = G_USEC_PER_SEC / 30, SLOW_DRAWING_US = 50000, SLOW_VIDEO_US = 25000 };
enum { CALM_US = G_USEC_PER_SEC, FRAMES_TO_JUDGE = 8, FEWEST_SCALED_PIXELS = 240 * 135 };
enum { GRADES = 5, TOUCH_UP_DELAY_US = G_USEC_PER_SEC / 2 };

static const double SCALES[SCALE_STEPS] = {1, 0.75, 0.5, 1.0 / 3};

// The sizes are rough. They only have to lead to the next level, where the real one is measured.
static const struct {
    int quality;
    double size;
} QUALITIES[CODEC_COUNT][GRADES] = {
    [CODEC_JPEG] = {{80, 1}, {65, 0.8}, {50, 0.7}, {35, 0.6}, {22, 0.5}},
    [CODEC_PNG] = {{0, 1}, {0, 1}, {0, 1}, {0, 1}, {0, 1}},
    [CODEC_H264] = {{26, 1}, {30, 0.62}, {34, 0.38}, {38, 0.24}, {42, 0.15}},
};

static const struct {
    int grade, step;
} LEVELS[] = {{0, 0}, {1, 0}, {2, 0}, {3, 0}, {4, 0}, {4, 1}, {4, 2}, {4, 3}};

int scaled_side(int side, int step) {
    return step == 0 ? side : 2 * MAX((int)lround(side * SCALES[step] / 2), 1);
}

double png_bytes_for(size_t pixels) {
    return 0.7 * (double)pixels;
}

static double share_of_pixels(int step) {
    return SCALES[step] * SCALES[step];
}

// Smaller pictures have more detail in each pixel.
static double relative_size(Codec codec, int grade, int step) {
    return QUALITIES[codec][grade].size * pow(share_of_pixels(step), 0.75);
}

static int coarsest_step(size_t pixels) {
    int step = SCALE_STEPS - 1;
    while (step > 0 && (double)pixels * share_of_pixels(step) < FEWEST_SCALED_PIXELS) {
        step--;
    }
    return step;
}

static bool is_large(size_t damaged, size_t pixels) {
    return damaged * 4 >= pixels;
}

static void blend(double *average, double value) {
    *average = *average > 0 ? *average + (value - *average) / 4 : value;
}

// H.264 is far smaller, so JPEG wins only where H.264's encoder is slow and the link is fast.
static bool jpeg_is_quicker(const Tuner *tuner, const Downlink *link, size_t pixels) {
    const double *encode = tuner->encode_times, *weights = tuner->weights;
    if (tuner->video_frames < FRAMES_TO_JUDGE || encode[CODEC_H264] < SLOW_VIDEO_US ||
        link->rate == 0) {
        return false;
    }
    double bytes = weights[CODEC_JPEG] > 0 ? weights[CODEC_JPEG] : png_bytes_for(pixels) / 5;
    return encode[CODEC_JPEG] + link_time_for(link, bytes) <
           0.7 * (encode[CODEC_H264] + link_time_for(link, weights[CODEC_H264]));
}

static double time_at(const Tuner *tuner, const Downlink *link, Codec codec, int level) {
    int step = MAX(LEVELS[level].step, tuner->effort.step);
    return link_time_for(link,
                         tuner->weights[codec] * relative_size(codec, LEVELS[level].grade, step));
}

// It falls at once, and rises a level at a time, with room to spare and after a calm.
static void choose_level(Tuner *tuner, const Downlink *link, Codec codec, int coarsest,
                         int64_t now) {
    int last = GRADES - 1 + coarsest, level = MIN(tuner->level, last);
    while (level < last &&
           time_at(tuner, link, codec, level) > FRAME_TIME_US * (level < GRADES - 1 ? 1 : 1.2)) {
        level++;
    }
    if (level == tuner->level && now - tuner->changed_at >= CALM_US && level > 0 &&
        time_at(tuner, link, codec, level - 1) < FRAME_TIME_US * 0.8) {
        level--;
    }
    if (time_at(tuner, link, codec, 0) < FRAME_TIME_US / 4.0) {
        level = 0;
    }
    tuner->changed_at = level == tuner->level ? tuner->changed_at : now;
    tuner->level = level;
}

bool tuner_wants_touch_up(const Tuner *tuner, int64_t now) {
    return tuner->coarse_at > 0 && now - tuner->coarse_at >= TOUCH_UP_DELAY_US;
}

void tuner_settle(Tuner *tuner) {
    tuner->coarse_at = 0;
}

Choice tuner_choose(Tuner *tuner, const Downlink *link, Tolerance tolerance, size_t pixels,
                    size_t damaged, int64_t now) {
    Codec still = tolerance.jpeg ? CODEC_JPEG : CODEC_PNG;
    bool video = tolerance.h264 && !(tolerance.jpeg && jpeg_is_quicker(tuner, link, pixels));
    Codec codec = video ? CODEC_H264 : still;
    int coarsest = tolerance.adaptive ? coarsest_step(pixels) : 0;
    if (tuner->effort.step > coarsest) {
        tuner->effort = (Effort){0};
    }
    choose_level(tuner, link, codec, coarsest, now);
    int grade = LEVELS[tuner->level].grade;
    int step = MAX(LEVELS[tuner->level].step, tuner->effort.step);
    // A patch that would clog the link is sent as the whole, where that has a cheaper way.
    double patch_bytes = png_bytes_for(damaged) / (tolerance.jpeg ? 5 : 1);
    bool whole = damaged == pixels || ((video || (step > 0 && is_large(damaged, pixels))) &&
                                       link_time_for(link, patch_bytes) > FRAME_TIME_US);
    if (!whole && tuner_wants_touch_up(tuner, now)) {
        whole = true;
        grade = step = 0;
    }
    if (whole) {
        tuner->coarse_at = step > 0 || (grade > 0 && codec != CODEC_PNG) ? now : 0;
    }
    codec = whole ? codec : still;
    return (Choice){codec, QUALITIES[codec][grade].quality, whole, whole ? step : 0, grade};
}

// Whether pixels are what takes the time cannot be known beforehand, so each step is a trial.
static void judge_effort(Effort *effort, double time, int coarsest) {
    effort->age++;
    // The first may have had to compile, upload or allocate.
    if (effort->frames++ > 0) {
        blend(&effort->time, time);
    }
    if (effort->frames < FRAMES_TO_JUDGE) {
        return;
    }
    int step = effort->step;
    double finer_time = effort->finer_time;
    effort->finer_time = 0;
    if (finer_time > 0 && effort->time > 0.8 * finer_time) {
        *effort = (Effort){step - 1, .futile_time = 2 * finer_time, .age = effort->age};
    } else if (step > 0 && effort->time * share_of_pixels(step - 1) / share_of_pixels(step) <
                               0.8 * SLOW_DRAWING_US) {
        *effort = (Effort){step - 1, .age = effort->age};
    } else if (step < coarsest && effort->time > fmax(SLOW_DRAWING_US, effort->futile_time)) {
        *effort = (Effort){step + 1, .finer_time = effort->time, .age = effort->age};
    }
}

void tuner_record(Tuner *tuner, const Expense *expense) {
    Choice choice = expense->choice;
    blend(&tuner->lead, expense->draw_time + expense->encode_time);
    if (expense->key || !is_large(expense->damaged, expense->pixels)) {
        return;
    }
    blend(&tuner->weights[choice.codec],
          (double)expense->bytes / relative_size(choice.codec, choice.grade, choice.step));
    if (!choice.whole) {
        return;
    }
    blend(&tuner->encode_times[choice.codec], expense->encode_time / share_of_pixels(choice.step));
    tuner->video_frames = MIN(tuner->video_frames + (choice.codec == CODEC_H264), FRAMES_TO_JUDGE);
    if (choice.step == tuner->effort.step) {
        judge_effort(&tuner->effort, expense->draw_time + expense->encode_time,
                     coarsest_step(expense->pixels));
    }
}
