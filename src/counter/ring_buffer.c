#include "counter/ring_buffer.h"

#include <string.h>
#include <sys/param.h>

#include "sys/perf.h"

/* Copies from a position in the ring, continuing at its start if the bytes wrap around. */
static void copy_out(const struct perf_event_mmap_page *ring, uint64_t position, void *to,
                     size_t size)
{
    const char *data = (const char *)ring + ring->data_offset;
    const size_t offset = position & (ring->data_size - 1);
    const size_t before_end = MIN(size, ring->data_size - offset);
    memcpy(to, data + offset, before_end);
    memcpy((char *)to + before_end, data, size - before_end);
}

uint64_t ring_head(const struct perf_event_mmap_page *ring)
{
    return __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE);
}

struct ring_reader ring_read_from(const struct perf_event_mmap_page *ring, uint64_t position)
{
    return (struct ring_reader){.ring = ring, .position = position, .end = ring_head(ring)};
}

bool ring_next(struct ring_reader *reader, void *record, size_t size)
{
    struct perf_event_header header;
    if (reader->position == reader->end)
        return false;
    copy_out(reader->ring, reader->position, &header, sizeof header);
    reader->is_damaged =
        header.size < sizeof header || header.size > reader->end - reader->position;
    if (reader->is_damaged)
        return false;
    memset(record, 0, size);
    copy_out(reader->ring, reader->position, record, MIN(size, header.size));
    reader->position += header.size;
    return true;
}

uint64_t ring_last_word(const struct ring_reader *reader)
{
    uint64_t word = 0;
    copy_out(reader->ring, reader->position - sizeof word, &word, sizeof word);
    return word;
}

void ring_consume(struct perf_event_mmap_page *ring, const struct ring_reader *reader)
{
    __atomic_store_n(&ring->data_tail, reader->end, __ATOMIC_SEQ_CST);
}

void ring_unmap(struct perf_event_mmap_page **ring, size_t bytes)
{
    if (*ring)
        sys_perf_unmap(*ring, bytes);
    *ring = NULL;
}
