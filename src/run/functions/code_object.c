#include "run/functions/code_object.h"

#include <linux/perf_event.h>
#include <string.h>
#include <unistd.h>

#include "base/count.h"
#include "base/text.h"
#include "machine/tasks.h"
#include "sys/process.h"

/* File times lag by a tick of up to 10 ms, or by several if the timekeeping CPU is held up. */
enum { FILE_CLOCK_LAG_NS = 100 * NS_PER_MS };

static struct timespec real_time_of(uint64_t time_ns)
{
    const uint64_t ago_ns = sys_perf_now_ns() - time_ns;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    const uint64_t real_ns = (uint64_t)now.tv_sec * NS_PER_SECOND + (uint64_t)now.tv_nsec - ago_ns;
    return (struct timespec){(time_t)(real_ns / NS_PER_SECOND), (long)(real_ns % NS_PER_SECOND)};
}

static struct code_object *add_object(struct code_objects *objects, struct code_object value)
{
    struct code_object *object = NEW(objects->arena, struct code_object, 1);
    if (!object || !APPEND(objects->arena, objects->all, object))
        return NULL;
    *object = value;
    return object;
}

static bool is_same_file(const struct mapped_file *file, const char *path, size_t length,
                         const struct mapping *mapping)
{
    return strncmp(file->path, path, length) == 0 && !file->path[length] &&
           file->inode == mapping->inode &&
           strcmp(file->build_id ? file->build_id : "",
                  mapping->build_id ? mapping->build_id : "") == 0;
}

static size_t length_without_deleted(const char *path)
{
    static const char mark[] = " (deleted)";
    const size_t length = strlen(path);
    const bool has_mark = length > strlen(mark) && strcmp(path + length - strlen(mark), mark) == 0;
    return has_mark ? length - strlen(mark) : length;
}

static struct code_object *find_or_add(struct code_objects *objects, enum object_kind kind,
                                       const struct mapping *mapping)
{
    struct arena *arena = objects->arena;
    const size_t length = length_without_deleted(mapping->path);
    const uint64_t hash = hash_of(mapping->path, length);
    struct code_object *first = id_map_find(&objects->by_hash, hash);
    for (struct code_object *object = first; object; object = object->next)
        if (is_same_file(&object->file, mapping->path, length, mapping))
            return object;
    const struct mapped_file file = {
        .path = arena_slice(arena, mapping->path, length),
        .build_id = mapping->build_id ? arena_copy(arena, mapping->build_id) : NULL,
        .inode = mapping->inode};
    struct code_object *object =
        add_object(objects, (struct code_object){kind, basename(file.path), file, .next = first});
    return object && id_map_set(arena, &objects->by_hash, hash, object) ? object : NULL;
}

/*
 * A stamp vouches for every later mapping of the file. One that was made before it may be of an
 * earlier file, unless it is still in use afterwards, so it gets an object of its own.
 */
static struct code_object *apply_stamp(struct code_objects *objects, struct code_object *object,
                                       const struct mapping *mapping, uint64_t time_ns)
{
    const bool is_new = !object->mapped_ns && !object->stamped_ns;
    if (is_new && !mapping->build_id && !file_has_our_clock(object->file.path)) {
        object->file.stamp = file_stamp_take(mapping->pid, object->file.path);
        object->stamped_ns = object->file.stamp.inode ? sys_perf_now_ns() : 0;
    }
    if (time_ns > object->stamped_ns)
        return object;
    return add_object(objects, (struct code_object){OBJECT_FILE, object->name, object->file,
                                                    .stamped_ns = object->stamped_ns});
}

struct code_object *code_object_of_mapping(struct code_objects *objects,
                                           const struct mapping *mapping, uint64_t time_ns)
{
    static const char kernel_provided[] = "\\[@(vdso|vsyscall|uprobes*|sigpage|vectors)]";
    static const char fileless[] = "@(//anon|/memfd:*|/dev/zero*|/anon_hugepage*|/SYSV*)";
    if (mapping->path[0] != '/')
        return glob_matches(kernel_provided, mapping->path)
                   ? find_or_add(objects, OBJECT_OPAQUE, mapping)
                   : NULL;
    if (glob_matches(fileless, mapping->path))
        return NULL;
    struct code_object *object = find_or_add(objects, OBJECT_FILE, mapping);
    object = object ? apply_stamp(objects, object, mapping, time_ns) : NULL;
    /* The CPUs' rings are read in turn, so an earlier mapping may be seen after a later one. */
    if (object && (!object->mapped_ns || time_ns < object->mapped_ns)) {
        object->mapped_ns = time_ns;
        object->file.mapped_at = real_time_of(time_ns);
        object->replaceable_after_ns = objects->start_ns;
    }
    return object;
}

struct code_object *code_object_of_mode(struct code_objects *objects, unsigned mode)
{
    if (mode == PERF_RECORD_MISC_KERNEL)
        return find_or_add(objects, OBJECT_KERNEL, &(struct mapping){.path = "[kernel]"});
    const bool is_guest =
        mode == PERF_RECORD_MISC_GUEST_KERNEL || mode == PERF_RECORD_MISC_GUEST_USER;
    return find_or_add(objects, OBJECT_OPAQUE,
                       &(struct mapping){.path = is_guest ? "[guest]" : "[hypervisor]"});
}

struct code_object *code_object_new_jit(struct code_objects *objects, pid_t pid, uint64_t start_ns)
{
    const long user = task_user(pid);
    const time_t started = start_ns ? real_time_of(start_ns).tv_sec : time(NULL) - process_age(pid);
    /* A file's times come from a clock that lags by a tick, and so may be in the second before. */
    return add_object(objects, (struct code_object){OBJECT_JIT, "[jit]",
                                                    .process = {pid, process_own_pid(pid),
                                                                user < 0 ? geteuid() : (uid_t)user,
                                                                started - 1}});
}

/* The kernel refuses writes to a running program, and gives no new file a mapped one's inode. */
void code_object_note_use(struct code_object *object, uint64_t mapped_ns, uint64_t time_ns)
{
    object->last_use_ns = time_ns;
    if (mapped_ns == object->mapped_ns &&
        time_ns > object->replaceable_after_ns + FILE_CLOCK_LAG_NS)
        object->replaceable_after_ns = time_ns - FILE_CLOCK_LAG_NS;
}

struct mapped_file code_object_file(const struct code_object *object)
{
    struct mapped_file file = object->file;
    file.replaceable_after = real_time_of(object->replaceable_after_ns);
    if (object->last_use_ns <= object->stamped_ns)
        file.stamp = (struct file_stamp){0};
    return file;
}

void code_object_add(const struct code_objects *objects, struct code_object *object, uint64_t place,
                     pid_t task, size_t column, uint64_t count)
{
    struct arena *arena = objects->arena;
    place = object->kind == OBJECT_OPAQUE ? 0 : place;
    struct hit *hit = id_map_find(&object->hit_at, place);
    if (!hit) {
        hit = arena_alloc(arena, 1, sizeof *hit + objects->columns * sizeof *hit->counts);
        if (!hit || !APPEND_IN_PLACE(arena, object->hits, hit) ||
            !id_map_set(arena, &object->hit_at, place, hit))
            return;
        hit->place = place;
        hit->task = task;
    }
    if (hit->task != task)
        hit->task = SEVERAL_TASKS;
    hit->counts[column] += count;
}
