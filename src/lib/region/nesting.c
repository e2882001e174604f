#include "lib/region/nesting.h"

#include <errno.h>
#include <string.h>
#include <sys/single_threaded.h>

#include "lib/last_error.h"
#include "lib/region/names.h"

int nesting_lack_room(const struct shm_client *client, const char *name)
{
    shm_client_report_error(client, REGION_ERROR_ROOM, name);
    return failure(ENOMEM, "there is no room for the region '%s' in this thread", name);
}

static bool is_named(const struct region *region, const char *name)
{
    return region->literal == name || strcmp(region->name, name) == 0;
}

/* Gives the innermost frame of the stack that has the name, or NULL. */
static struct region **find_open(struct region_thread *thread, const char *name)
{
    for (struct region **frame = thread->top; frame != thread->stack; frame--)
        if (is_named(*frame, name))
            return frame;
    return NULL;
}

static struct region *find_or_add(struct region_thread *thread, const char *name)
{
    struct region *region = region_thread_find(thread, name);
    struct region **frame = region ? NULL : find_open(thread, name);
    if (frame)
        return *frame;
    return region ? region : region_thread_add(thread, name);
}

static int nest_too_deep(struct region_thread *thread, struct region *region)
{
    /* If a recursive call were refused, its end would be taken for that of the enclosing call. */
    if (region == *thread->top) {
        region->depth++;
        thread->excess++;
        return 0;
    }
    if (!region->depth)
        region->record->was_refused = true;
    shm_client_report_error(thread->client, REGION_ERROR_DEPTH, region->name);
    return failure(EOVERFLOW, "regions nest at most %d deep", REGION_DEPTH);
}

int nesting_begin(struct region_thread *thread, const char *name)
{
    /* A region from before the overlap may still be open, under its old parent. */
    struct region **frame = thread->is_flat ? find_open(thread, name) : NULL;
    struct region *region = frame ? *frame : find_or_add(thread, name);
    if (!region)
        return nesting_lack_room(thread->client, name);
    /* Threads join a process's open region in any order, so the stack does not follow them. */
    if (region->depth && region_thread_is_shared(thread)) {
        region->depth++;
        return 0;
    }
    if (thread->top == &thread->stack[REGION_DEPTH])
        return nest_too_deep(thread, region);
    *++thread->top = region;
    if (region->depth++)
        return 0;
    if (!thread->is_flat) {
        if (region->literal == name)
            *region_thread_recent(thread, name) = region;
        thread->parent = region;
    }
    region_thread_publish(region);
    region_thread_set_start(region, region_counters_read(&thread->counters, region->start));
    return 0;
}

/* Regions that overlap form no tree, and would give a new call path at every turn. */
static void flatten(struct region_thread *thread)
{
    thread->is_flat = true;
    thread->parent = thread->stack[0];
    for (size_t i = 0; i < RECENT_REGIONS; i++)
        thread->recent[i] = thread->stack[0];
    for (struct region **frame = thread->top; frame != thread->stack; frame--)
        (*frame)->literal = (*frame)->name;
}

static void remove_frame(struct region_thread *thread, struct region **frame)
{
    for (; frame != thread->top; frame++)
        frame[0] = frame[1];
    /* The top frame stays, for one of the recursive calls that had no room. */
    if (thread->excess)
        thread->excess--;
    else
        thread->top--;
}

/* A process that is killed leaves no usage at its exit, so each region's first end leaves one. */
static void note_usage(struct region_thread *thread)
{
    if (__libc_single_threaded || region_thread_is_shared(thread))
        return;
    region_thread_pause(thread);
    thread_usage_note(thread->usage);
    region_thread_resume(thread);
}

static void end_frame(struct region_thread *thread, struct region **frame, const char *name)
{
    struct region *region = *frame;
    if (--region->depth) {
        if (!region_thread_is_shared(thread))
            remove_frame(thread, frame);
        return;
    }
    region_thread_add_call(thread, region, region_counters_read(&thread->counters, thread->now));
    if (region == thread->parent) {
        thread->parent = region->parent;
    } else if (!thread->is_flat) {
        region->record->overlapped = true;
        flatten(thread);
    }
    remove_frame(thread, frame);
    /* The name's address lets the fast paths take the region's later calls. */
    if (region->literal != name && name_is_constant(name) &&
        region_thread_has_figures(thread, region))
        region->literal = name;
    if (region->state == 2)
        note_usage(thread);
}

static int refuse_end(const struct region_thread *thread, const char *name, bool must_nest)
{
    shm_client_report_error(thread->client,
                            must_nest ? REGION_ERROR_UNBALANCED : REGION_ERROR_NOT_OPEN, name);
    if (!must_nest)
        return failure(EINVAL, "'%s' can't end, as it is not open", name);
    if (thread->top == thread->stack)
        return failure(EINVAL, "'%s' can't end, as this thread is in no region", name);
    return failure(EINVAL, "'%s' can't end, as this thread's innermost region is '%s'", name,
                   (*thread->top)->name);
}

int nesting_end_unnested(struct region_thread *thread, const char *name)
{
    struct region **frame = find_open(thread, name);
    if (!frame)
        return refuse_end(thread, name, false);
    end_frame(thread, frame, name);
    return 0;
}

int nesting_end(struct region_thread *thread, const char *name)
{
    if (region_thread_is_shared(thread))
        return nesting_end_unnested(thread, name);
    if (!is_named(*thread->top, name))
        return refuse_end(thread, name, true);
    end_frame(thread, thread->top, name);
    return 0;
}

int nesting_reset(struct region_thread *thread, const char *name)
{
    if (find_open(thread, name)) {
        shm_client_report_error(thread->client, REGION_ERROR_RESET, name);
        return failure(EBUSY, "'%s' can't be reset while it is open", name);
    }
    region_thread_pause(thread);
    const bool is_found = region_thread_discard(thread, name);
    region_thread_resume(thread);
    return is_found ? 0 : failure(ENOENT, "'%s' can't be reset, as it was never entered", name);
}
