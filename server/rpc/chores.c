#include "rpc/chores.h"

#include <pthread.h>
#include <stdbool.h>

struct Chores {
    Pool *pool;
    Loop *loop;
    pthread_mutex_t lock;
    GQueue waiting[LANE_COUNT];
    size_t submitted[LANE_COUNT];
};

typedef struct {
    Chores *chores;
    Lane lane;
    TaskFunction work, done;
    void *data;
    GList place;
} Chore;

Chores *chores_new(Pool *pool, Loop *loop) {
    Chores *chores = g_memdup2(&(Chores){pool, loop}, sizeof *chores);
    pthread_mutex_init(&chores->lock, NULL);
    return chores;
}

void chores_free(Chores *chores) {
    pthread_mutex_destroy(&chores->lock);
    g_free(chores);
}

// The next joins the end of the lane from here, so that it need not wait for the main thread.
static void run(void *data) {
    g_autofree Chore *chore = data;
    Chores *chores = chore->chores;
    chore->work(chore->data);
    pthread_mutex_lock(&chores->lock);
    const GList *next = g_queue_pop_head_link(&chores->waiting[chore->lane]);
    chores->submitted[chore->lane] -= !next;
    pthread_mutex_unlock(&chores->lock);
    if (next) {
        pool_submit(chores->pool, chore->lane, run, next->data);
    }
    loop_post(chores->loop, chore->done, chore->data);
}

void chores_add(Chores *chores, Lane lane, TaskFunction work, TaskFunction done, void *data) {
    Chore *chore = g_new(Chore, 1);
    *chore = (Chore){chores, lane, work, done, data, {chore}};
    pthread_mutex_lock(&chores->lock);
    bool has_room = chores->submitted[lane] < pool_width(chores->pool);
    if (has_room) {
        chores->submitted[lane]++;
    } else {
        g_queue_push_tail_link(&chores->waiting[lane], &chore->place);
    }
    pthread_mutex_unlock(&chores->lock);
    if (has_room) {
        pool_submit(chores->pool, lane, run, chore);
    }
}
