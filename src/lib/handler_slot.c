#include "lib/handler_slot.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "lib/arch/thread.h"
#include "lib/registry.h"

struct post {
    struct post *next;
    ctr_set *set;                 /* NULL while it is free */
    _Atomic(const void *) thread; /* NULL while it is closed */
    atomic_int visits;            /* under way */
};

static _Atomic(struct post *) posts;

struct post *post_take(ctr_set *set)
{
    registry_lock();
    struct post *post = posts;
    while (post && post->set)
        post = post->next;
    if (!post && (post = calloc(1, sizeof *post))) {
        post->next = posts;
        posts = post;
    }
    if (post)
        post->set = set;
    registry_unlock();
    return post;
}

void post_give_back(struct post *post)
{
    registry_lock();
    if (post)
        post->set = NULL;
    registry_unlock();
}

void post_open(struct post *post, const void *thread)
{
    post->thread = thread;
}

const void *post_close(struct post *post)
{
    const void *thread = atomic_exchange(&post->thread, NULL);
    while (thread != this_thread() && post->visits > 0)
        sched_yield();
    return thread;
}

void post_disown(struct post *post)
{
    post->thread = NULL;
    post->visits = 0;
}

bool post_is_mine(const struct post *post)
{
    return post->thread == this_thread();
}

void posts_visit(void (*visit)(ctr_set *set, void *context), void *context)
{
    for (struct post *post = posts; post; post = post->next) {
        if (!post_is_mine(post))
            continue;
        post->visits++;
        if (post_is_mine(post))
            visit(post->set, context);
        post->visits--;
    }
}
