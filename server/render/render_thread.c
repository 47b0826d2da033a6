#include "render/render_thread.h"

#include <malloc.h>

// So that a view that never rests does not starve the stills.
#define LONGEST_WAIT_US (G_USEC_PER_SEC / 2)
#define TRIM_AFTER_IDLE_US (5 * G_USEC_PER_SEC)

struct RenderThread {
    Resources *resources;
    GThread *thread;
    Renderer *renderer;
    Error problem; // why there is no renderer

    GMutex lock;
    GCond changed;
    GQueue urgent, patient;
    int64_t patient_since; // when the first of `patient` began to be passed over
    bool started, stopping, collecting;
};

static Tile *take_tile(RenderThread *self) {
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&self->lock);
    int64_t now = g_get_monotonic_time();
    bool overdue = self->patient.length > 0 && now - self->patient_since > LONGEST_WAIT_US;
    if (self->urgent.length > 0 && !overdue) {
        return g_queue_pop_head(&self->urgent);
    }
    self->patient_since = now;
    return g_queue_pop_head(&self->patient);
}

static void finish(RenderThread *self, Tile *tile) {
    if (tile->readback && !readback_wait(tile->readback, &tile->pixels, &tile->error)) {
        g_clear_pointer(&tile->readback, readback_release);
    }
    int64_t now = g_get_monotonic_time();
    tile->milliseconds += (double)(now - tile->since) / 1000;
    if (!tile->urgent) {
        g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&self->lock);
        self->patient_since = now;
    }
    tile->finished(tile);
}

static void start(RenderThread *self, Tile *tile) {
    tile->since = g_get_monotonic_time();
    tile->readback =
        fail_if_cancelled(tile->cancelled, &tile->error)
            ? renderer_draw(self->renderer, tile->list, &tile->canvas, &tile->cost, &tile->error)
            : NULL;
}

// Returns once there is nothing to draw or to wait for.
static void draw_all(RenderThread *self) {
    Tile *arriving = NULL;
    for (Tile *next; (next = take_tile(self)) || arriving;) {
        if (next) {
            start(self, next);
        }
        if (arriving) {
            finish(self, arriving);
        }
        arriving = next;
        if (arriving && (!arriving->readback || readback_has_arrived(arriving->readback))) {
            finish(self, g_steal_pointer(&arriving));
        }
    }
}

typedef enum { WAKE_WORK, WAKE_IDLE, WAKE_STOP } Wake;

static Wake sleep_until_needed(RenderThread *self, bool trimmed) {
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&self->lock);
    int64_t deadline = g_get_monotonic_time() + TRIM_AFTER_IDLE_US;
    while (self->urgent.length + self->patient.length == 0 && !self->collecting) {
        if (self->stopping) {
            return WAKE_STOP;
        }
        if (trimmed) {
            g_cond_wait(&self->changed, &self->lock);
        } else if (!g_cond_wait_until(&self->changed, &self->lock, deadline)) {
            return WAKE_IDLE;
        }
    }
    self->collecting = false;
    return WAKE_WORK;
}

static void raise_flag(RenderThread *self, bool *flag) {
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&self->lock);
    *flag = true;
    g_cond_signal(&self->changed);
}

static void *run(void *data) {
    RenderThread *self = data;
    self->renderer = renderer_new(self->resources, &self->problem);
    raise_flag(self, &self->started);
    if (!self->renderer) {
        return NULL;
    }
    for (Wake wake = WAKE_IDLE; wake != WAKE_STOP;) {
        wake = sleep_until_needed(self, wake == WAKE_IDLE);
        if (wake == WAKE_WORK) {
            draw_all(self);
            renderer_collect(self->renderer);
        } else {
            renderer_trim(self->renderer);
            malloc_trim(0);
        }
    }
    renderer_free(self->renderer);
    return NULL;
}

RenderThread *render_thread_new(Resources *resources, Error *error) {
    RenderThread *self = g_new0(RenderThread, 1);
    self->resources = resources;
    g_mutex_init(&self->lock);
    g_cond_init(&self->changed);
    self->thread = g_thread_new("render", run, self);
    g_mutex_lock(&self->lock);
    while (!self->started) {
        g_cond_wait(&self->changed, &self->lock);
    }
    g_mutex_unlock(&self->lock);
    if (!self->renderer) {
        *error = self->problem;
        render_thread_free(self);
        return NULL;
    }
    return self;
}

void render_thread_free(RenderThread *thread) {
    raise_flag(thread, &thread->stopping);
    g_thread_join(thread->thread);
    g_cond_clear(&thread->changed);
    g_mutex_clear(&thread->lock);
    g_free(thread);
}

const Renderer *render_thread_renderer(const RenderThread *thread) {
    return thread->renderer;
}

void render_thread_submit(RenderThread *thread, Tile *tile) {
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&thread->lock);
    if (thread->patient.length == 0) {
        thread->patient_since = g_get_monotonic_time();
    }
    g_queue_push_tail(tile->urgent ? &thread->urgent : &thread->patient, tile);
    g_cond_signal(&thread->changed);
}

void render_thread_collect(RenderThread *thread) {
    raise_flag(thread, &thread->collecting);
}
