#include "counter/record_queue.h"

#include <limits.h>
#include <string.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "base/text.h"
#include "counter/open.h"
#include "counter/ring_buffer.h"
#include "plan/sampling.h"

enum {
    MODEST_RING = 32 << 10, /* a ring is made smaller than this only for lack of locked memory */
    NEARLY_FULL = 256,      /* less room than this may have been too little for a record */
};

/* The start of any record that we ask for. Each but a sample ends with its time. */
struct raw_record {
    struct perf_event_header header;
    union {
        struct {
            uint32_t pid, ppid, tid, ptid;
        } task;
        struct {
            uint64_t id, address;
            uint32_t pid, tid;
            uint64_t time_ns, weight;
        } code_sample;
        struct {
            uint32_t pid, tid;
            union {
                char name[COMM_SIZE];
                uint64_t words[4];
            };
        };
    };
};

struct raw_mmap2 {
    struct perf_event_header header;
    uint32_t pid, tid;
    uint64_t start, size, offset;
    union {
        struct {
            uint32_t major, minor;
            uint64_t inode, generation;
        };
        struct {
            uint8_t build_id_size, reserved[3];
            uint8_t build_id[20];
        };
    };
    uint32_t protection, flags;
    char path[PATH_MAX];
};

union perf_attr record_queue_tracker(uint32_t wake_bytes)
{
    union perf_attr attr = sys_perf_dummy();
    attr.fields.task = attr.fields.mmap = attr.fields.comm = attr.fields.comm_exec = 1;
    attr.fields.watermark = 1;
    attr.fields.wakeup_watermark = wake_bytes;
    attributes_add_time(&attr);
    return attr;
}

size_t record_queue_ring_size(size_t rings, size_t largest, size_t total)
{
    size_t bytes = largest;
    while (bytes > MODEST_RING && bytes * rings > total)
        bytes /= 2;
    return MAX(bytes, (size_t)getpagesize());
}

static size_t size_of(const struct record_queue *queue, const struct ring *ring)
{
    return ring->is_small ? MAX(queue->ring_bytes / 4, (size_t)getpagesize()) : queue->ring_bytes;
}

static void unmap_rings(const struct record_queue *queue)
{
    EACH (ring, queue->rings)
        ring_unmap(&ring->page, size_of(queue, ring));
}

static bool map_all(const struct record_queue *queue)
{
    EACH (ring, queue->rings) {
        ring->page = sys_perf_map(ring->fd, size_of(queue, ring), true);
        if (!ring->page) {
            unmap_rings(queue);
            return false;
        }
    }
    return true;
}

/* The user's other processes draw on the same allowance of locked memory, so only trying tells. */
bool record_queue_map(struct record_queue *queue, size_t largest)
{
    for (size_t bytes = largest; bytes >= (size_t)getpagesize(); bytes /= 2) {
        queue->ring_bytes = bytes;
        if (map_all(queue))
            return true;
    }
    return false;
}

/* The epoll is edge-triggered, as a descriptor whose task has exited stays ready for ever. */
bool record_queue_listen(struct record_queue *queue)
{
    queue->ready = epoll_create1(EPOLL_CLOEXEC);
    if (queue->ready < 0)
        return false;
    EACH (ring, queue->rings)
        if (epoll_ctl(queue->ready, EPOLL_CTL_ADD, ring->fd,
                      &(struct epoll_event){.events = EPOLLIN | EPOLLET}) != 0)
            return false;
    return true;
}

/* The reader is at the record, which is too long for a struct raw_record. */
static void decode_mmap2(const struct record_queue *queue, struct ring_reader reader,
                         struct sideband_record *record)
{
    SCOPED_ARENA scratch = {0};
    struct raw_mmap2 raw;
    ring_next(&reader, &raw, sizeof raw);
    raw.path[sizeof raw.path - 1] = '\0';
    struct mapping mapping = {raw.start, raw.size, raw.offset, .path = raw.path,
                              .pid = (pid_t)raw.pid};
    if (!(raw.header.misc & PERF_RECORD_MISC_MMAP_BUILD_ID))
        mapping.inode = raw.inode;
    else if (raw.build_id_size <= sizeof raw.build_id)
        mapping.build_id = text_hex(&scratch, raw.build_id, raw.build_id_size);
    const struct object_finder *finder = &queue->object_finder;
    record->code = (struct code_mapping){raw.start, raw.size, raw.offset};
    record->object = finder->find(finder->context, &mapping, record->time_ns);
}

static const char *keep_mapped_path(struct record_queue *queue, struct ring_reader reader)
{
    struct {
        struct perf_event_header header;
        uint32_t pid, tid;
        uint64_t start, size, offset;
        char path[PATH_MAX];
    } raw;
    ring_next(&reader, &raw, sizeof raw);
    raw.path[sizeof raw.path - 1] = '\0';
    const uint64_t hash = hash_of(raw.path, strlen(raw.path));
    char *path = id_map_find(&queue->paths, hash);
    if (path)
        return path;
    path = NEW(queue->arena, char, strlen(raw.path) + 1);
    if (!path || !id_map_set(queue->arena, &queue->paths, hash, path))
        return "";
    return memcpy(path, raw.path, strlen(raw.path) + 1);
}

static void decode_code_sample(const struct raw_record *raw, struct sideband_record *record)
{
    record->kind = RECORD_CODE_SAMPLE;
    record->time_ns = raw->code_sample.time_ns;
    record->pid = raw->code_sample.pid;
    record->tid = raw->code_sample.tid;
    record->sample.id = raw->code_sample.id;
    record->sample.address = raw->code_sample.address;
    record->sample.weight = raw->code_sample.weight;
    record->sample.mode = raw->header.misc & PERF_RECORD_MISC_CPUMODE_MASK;
}

static bool decode(const struct ring *ring, const struct raw_record *raw,
                   struct sideband_record *record)
{
    record->pid = raw->pid;
    record->tid = raw->tid;
    switch (raw->header.type) {
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
        record->kind = raw->header.type == PERF_RECORD_FORK ? RECORD_FORK : RECORD_EXIT;
        record->tid = raw->task.tid;
        record->parent.pid = raw->task.ppid;
        record->parent.tid = raw->task.ptid;
        /* The kernel writes a second copy for any event that records mappings. */
        return !ring->is_for_mmaps;
    case PERF_RECORD_COMM:
        record->kind = raw->header.misc & PERF_RECORD_MISC_COMM_EXEC ? RECORD_EXEC : RECORD_COMM;
        memcpy(record->name, raw->name, strnlen(raw->name, COMM_SIZE - 1));
        return true;
    case PERF_RECORD_MMAP:
        record->kind = RECORD_MMAP;
        record->code = (struct code_mapping){raw->words[0], raw->words[1], raw->words[2]};
        return true;
    case PERF_RECORD_MMAP2:
        record->kind = RECORD_MMAP2;
        return true;
    case PERF_RECORD_READ:
        record->kind = RECORD_READ;
        record->count.slot = ring->slot;
        record->count.counts = (struct task_counts){raw->words[ring->is_group_read ? 3 : 0],
                                                    raw->words[1], raw->words[2]};
        return true;
    case PERF_RECORD_SAMPLE:
        if (ring->has_code_samples) {
            decode_code_sample(raw, record);
            return true;
        }
        record->kind = RECORD_SAMPLE;
        record->time_ns = raw->words[0];
        record->count.slot = ring->slot;
        record->count.counts.value = raw->words[1];
        return true;
    default:
        return false;
    }
}

/* Returns whether records may have been lost. The kernel reports a loss only once there is room. */
static bool drain(struct record_queue *queue, struct ring *ring)
{
    const uint64_t tail = ring->page->data_tail;
    struct ring_reader reader = ring_read_from(ring->page, ring->position);
    bool has_lost = false;
    struct ring_reader at_record = reader;
    for (struct raw_record raw; ring_next(&reader, &raw, sizeof raw); at_record = reader) {
        struct sideband_record record;
        memset(&record, 0, sizeof record);
        record.time_ns = ring_last_word(&reader);
        has_lost |= raw.header.type == PERF_RECORD_LOST;
        queue->was_throttled |= raw.header.type == PERF_RECORD_THROTTLE;
        if (!decode(ring, &raw, &record))
            continue;
        if (record.kind == RECORD_MMAP2)
            decode_mmap2(queue, at_record, &record);
        else if (record.kind == RECORD_MMAP && queue->keeps_paths)
            record.path = keep_mapped_path(queue, at_record);
        APPEND(queue->arena, queue->records, record);
    }
    ring->position = reader.end;
    /* The first write to a ring takes a page fault, which a short command is spared. */
    const size_t bytes = size_of(queue, ring);
    if (reader.end - tail > bytes / 16)
        ring_consume(ring->page, &reader);
    const bool has_paths = queue->object_finder.find && !ring->has_code_samples;
    const size_t margin =
        has_paths ? MIN(sizeof(struct raw_mmap2) + NEARLY_FULL, bytes / 4) : NEARLY_FULL;
    return has_lost || reader.is_damaged || ring_head(ring->page) - tail > bytes - margin;
}

static void drain_all(struct record_queue *queue)
{
    EACH (ring, queue->rings) {
        const bool has_lost = drain(queue, ring);
        const bool is_for_counts = ring->has_counts || ring->has_code_samples;
        queue->lost_counts |= has_lost && is_for_counts;
        queue->lost_mmaps |= has_lost && ring->is_for_mmaps;
        queue->lost_tasks |= has_lost && !is_for_counts && !ring->is_for_mmaps;
    }
}

static int in_time_order(const void *a, const void *b)
{
    const struct sideband_record *first = a;
    const struct sideband_record *second = b;
    const int order = ORDER(first->time_ns, second->time_ns);
    return order ? order : ORDER(first->kind, second->kind);
}

size_t record_queue_take(struct record_queue *queue, const struct sideband_record **records)
{
    if (!queue->rings.count)
        return 0;
    queue->records.count -= queue->taken;
    if (queue->taken)
        memmove(queue->records.items, queue->records.items + queue->taken,
                queue->records.count * sizeof **records);
    struct epoll_event edges[64];
    while (queue->ready >= 0 && epoll_wait(queue->ready, edges, LENGTH(edges), 0) == LENGTH(edges))
        continue;

    /*
     * A record's causes were written before it, so a second round finds all those of the first.
     * Newer records must wait. Our clock can't draw that line, as a time namespace may shift it.
     */
    drain_all(queue);
    uint64_t latest_ns = 0;
    EACH (record, queue->records)
        latest_ns = MAX(latest_ns, record->time_ns);
    drain_all(queue);
    SORT(queue->records, in_time_order);
    queue->taken = queue->records.count;
    while (queue->taken && queue->records.items[queue->taken - 1].time_ns > latest_ns)
        queue->taken--;
    *records = queue->records.items;
    return queue->taken;
}

void record_queue_close(struct record_queue *queue)
{
    if (queue->arena && queue->ready >= 0)
        close(queue->ready);
    unmap_rings(queue);
    EACH (ring, queue->rings)
        if (!ring->has_counts)
            counter_close(&ring->fd);
    *queue = (struct record_queue){0};
}
