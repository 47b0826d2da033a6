// Immutable things that are held once, whoever uses them: found by content, counted by reference.
//
// Only the main thread finds and adds them, but for those of caps.h. Any thread may read, retain
// and release one.
#pragma once

#include <glib.h>
#include <pthread.h>
#include <stdatomic.h>

#include "base/limits.h"

typedef struct Resources Resources;

typedef struct {
    size_t size;               // of the struct that starts with a Resource
    void (*clear)(void *self); // lets go of what that struct holds, if anything
} ResourceKind;

// The start of the render thread's copy of a resource.
typedef struct {
    void *resource; // NULL once it has gone; read it through resources_claim
} DeviceLink;

typedef struct {
    atomic_size_t references;
    const ResourceKind *kind;
    Resources *owner;
    const void *key;
    size_t key_size;
    uint64_t hash; // of the key
    atomic_size_t bytes;
    const void *chained; // a resource that it holds, released without recursion
    // The render thread's copy, which it gets back from resources_take_orphans.
    DeviceLink *_Atomic on_device;
} Resource;

Resources *resources_new(const Limits *limits);
// Every resource must have been released.
void resources_free(Resources *resources);

// These return a new reference. `resource_add` gives a zeroed struct for the caller to fill.
void *resource_find(Resources *resources, const ResourceKind *kind, const void *key, size_t size);
void *resource_add(Resources *resources, const ResourceKind *kind, const void *key, size_t size);

// These accept NULL.
void *resource_retain(const void *resource);
void resource_release(const void *resource);
// NULL if its last reference has just gone on another thread, since it cannot then be revived.
void *resource_retain_unless_gone(const void *resource);

// Counts memory against the budget for as long as the resource lives.
void resource_charge(void *resource, size_t bytes);
void resource_refund(void *resource, size_t bytes);
// The same for memory that is no resource's. A negative amount gives it back.
void resources_account(Resources *resources, int64_t bytes);
size_t resources_bytes(const Resources *resources);
const Limits *resources_limits(const Resources *resources);
// Main thread only: it first lets go of what is only kept, if need be.
bool resources_have_room(Resources *resources, size_t bytes, Error *error);
// Whether so much more would leave a quarter of the budget, which what merely saves time must.
bool resources_can_spare(const Resources *resources, size_t bytes);

// While this is set there is always room. It is for what was accepted before.
void resources_waive_budget(Resources *resources, bool waived);

// Keeps a resource that is likely to be named soon, for a few seconds or until room is short.
void resources_keep(Resources *resources, void *resource);
// Ends that at once. The caller holds a reference of its own.
void resources_stop_keeping(Resources *resources, void *resource);
void resources_expire(Resources *resources);

// The `on_device` of each resource that has gone since the last call. The caller owns the array.
GPtrArray *resources_take_orphans(Resources *resources);
// A new reference to the resource that a copy was made from. NULL if that has gone.
void *resources_claim(Resources *resources, const DeviceLink *link);
