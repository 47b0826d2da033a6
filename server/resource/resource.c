#include "resource/resource.h"

#include <inttypes.h>
#include <string.h>
#include <xxhash.h>

enum { LEASE_SECONDS = 5 };

typedef struct {
    Resource *resource;
    int64_t until;
} Lease;

struct Resources {
    const Limits *limits;
    atomic_size_t bytes;
    bool waived;
    GQueue leases; // oldest first; main thread only
    pthread_mutex_t lock;
    GHashTable *all;
    GPtrArray *orphans;
};

static guint hash_resource(const void *resource) {
    return (guint)((const Resource *)resource)->hash;
}

static gboolean same_content(const void *first, const void *second) {
    const Resource *a = first, *b = second;
    return a->kind == b->kind && a->key_size == b->key_size &&
           memcmp(a->key, b->key, a->key_size) == 0;
}

Resources *resources_new(const Limits *limits) {
    Resources *resources = g_new0(Resources, 1);
    resources->limits = limits;
    pthread_mutex_init(&resources->lock, NULL);
    resources->all = g_hash_table_new(hash_resource, same_content);
    resources->orphans = g_ptr_array_new();
    return resources;
}

static void end_oldest_lease(Resources *resources) {
    g_autofree Lease *lease = g_queue_pop_head(&resources->leases);
    resource_release(lease->resource);
}

static void end_leases(Resources *resources, int64_t now) {
    for (Lease *lease; (lease = g_queue_peek_head(&resources->leases)) && lease->until <= now;) {
        end_oldest_lease(resources);
    }
}

void resources_free(Resources *resources) {
    end_leases(resources, INT64_MAX);
    g_assert(g_hash_table_size(resources->all) == 0);
    g_hash_table_unref(resources->all);
    g_ptr_array_unref(resources->orphans);
    pthread_mutex_destroy(&resources->lock);
    g_free(resources);
}

void *resource_retain_unless_gone(const void *resource) {
    Resource *counted = (Resource *)resource;
    size_t references = counted ? counted->references : 0;
    while (references &&
           !atomic_compare_exchange_weak(&counted->references, &references, references + 1)) {
    }
    return references ? counted : NULL;
}

void *resource_find(Resources *resources, const ResourceKind *kind, const void *key, size_t size) {
    Resource wanted = {.kind = kind, .key = key, .key_size = size, .hash = XXH3_64bits(key, size)};
    pthread_mutex_lock(&resources->lock);
    Resource *found = resource_retain_unless_gone(g_hash_table_lookup(resources->all, &wanted));
    pthread_mutex_unlock(&resources->lock);
    return found;
}

void *resource_add(Resources *resources, const ResourceKind *kind, const void *key, size_t size) {
    Resource *resource = g_malloc0(kind->size + size);
    *resource = (Resource){.references = 1,
                           .kind = kind,
                           .owner = resources,
                           .key = memcpy((char *)resource + kind->size, key, size),
                           .key_size = size,
                           .hash = XXH3_64bits(key, size)};
    resource_charge(resource, kind->size + size);
    pthread_mutex_lock(&resources->lock);
    g_hash_table_add(resources->all, resource);
    pthread_mutex_unlock(&resources->lock);
    return resource;
}

void *resource_retain(const void *resource) {
    Resource *counted = (Resource *)resource;
    if (counted) {
        counted->references++;
    }
    return counted;
}

static void destroy(Resource *counted) {
    Resources *owner = counted->owner;
    pthread_mutex_lock(&owner->lock);
    if (g_hash_table_lookup(owner->all, counted) == counted) {
        g_hash_table_remove(owner->all, counted);
    }
    if (counted->on_device) {
        counted->on_device->resource = NULL;
        g_ptr_array_add(owner->orphans, counted->on_device);
    }
    pthread_mutex_unlock(&owner->lock);
    owner->bytes -= counted->bytes;
    if (counted->kind->clear) {
        counted->kind->clear(counted);
    }
    g_free(counted);
}

void resource_release(const void *resource) {
    for (Resource *counted = (Resource *)resource; counted && --counted->references == 0;) {
        Resource *next = (Resource *)counted->chained;
        destroy(counted);
        counted = next;
    }
}

void resource_charge(void *resource, size_t bytes) {
    Resource *charged = resource;
    charged->bytes += bytes;
    charged->owner->bytes += bytes;
}

void resource_refund(void *resource, size_t bytes) {
    resource_charge(resource, -bytes);
}

void resources_account(Resources *resources, int64_t bytes) {
    resources->bytes += (size_t)bytes;
}

size_t resources_bytes(const Resources *resources) {
    return resources->bytes;
}

static int64_t seconds_now(void) {
    return g_get_monotonic_time() / G_USEC_PER_SEC;
}

const Limits *resources_limits(const Resources *resources) {
    return resources->limits;
}

static bool fits(const Resources *resources, size_t bytes) {
    return resources->bytes + bytes <= resources->limits->memory_bytes;
}

bool resources_can_spare(const Resources *resources, size_t bytes) {
    return fits(resources, bytes + resources->limits->memory_bytes / 4);
}

void resources_waive_budget(Resources *resources, bool waived) {
    resources->waived = waived;
}

void resources_expire(Resources *resources) {
    end_leases(resources, seconds_now());
}

bool resources_have_room(Resources *resources, size_t bytes, Error *error) {
    while (resources->leases.length > 0 && !fits(resources, bytes)) {
        end_oldest_lease(resources);
    }
    return fits(resources, bytes) || resources->waived ||
           fail(error, ERROR_LIMIT,
                "scenes and uploads would take over %" PRIu64
                " bytes (the limit memory_bytes); delete scenes or raise it",
                resources->limits->memory_bytes);
}

void resources_keep(Resources *resources, void *resource) {
    Lease *lease = g_new(Lease, 1);
    uint64_t seconds = MIN(LEASE_SECONDS, resources->limits->unused_asset_seconds);
    *lease = (Lease){resource_retain(resource), seconds_now() + (int64_t)seconds + 1};
    g_queue_push_tail(&resources->leases, lease);
}

void resources_stop_keeping(Resources *resources, void *resource) {
    for (GList *place = resources->leases.head, *next; place; place = next) {
        next = place->next;
        if (((Lease *)place->data)->resource == resource) {
            g_free(place->data);
            g_queue_delete_link(&resources->leases, place);
            resource_release(resource);
        }
    }
}

GPtrArray *resources_take_orphans(Resources *resources) {
    pthread_mutex_lock(&resources->lock);
    GPtrArray *orphans = resources->orphans;
    resources->orphans = g_ptr_array_new();
    pthread_mutex_unlock(&resources->lock);
    return orphans;
}

void *resources_claim(Resources *resources, const DeviceLink *link) {
    pthread_mutex_lock(&resources->lock);
    void *resource = resource_retain_unless_gone(link->resource);
    pthread_mutex_unlock(&resources->lock);
    return resource;
}
