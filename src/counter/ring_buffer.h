/* Reads the records that the kernel writes to an event's ring buffer. It is async-signal-safe. */
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Walks the records between two positions. A position counts bytes, and never wraps around. */
struct ring_reader {
    const struct perf_event_mmap_page *ring;
    uint64_t position; /* of the next record */
    uint64_t end;
    bool is_damaged; /* a record had an impossible size, so the walk ended early */
};

/* The position at which the kernel will write next. */
uint64_t ring_head(const struct perf_event_mmap_page *ring);

/* Reads from that position up to the head, oldest record first. */
struct ring_reader ring_read_from(const struct perf_event_mmap_page *ring, uint64_t position);

/*
 * Copies the first size bytes of the next record, which begin with a struct perf_event_header.
 * Bytes past the record's end are zero. False when there are no more records.
 */
bool ring_next(struct ring_reader *reader, void *record, size_t size);

/* The last word of the record just read. For an event with attributes_add_time(), that is its time.
 */
uint64_t ring_last_word(const struct ring_reader *reader);

/* Lets the kernel reuse the space of all that the reader covers. The ring must be writable. */
void ring_consume(struct perf_event_mmap_page *ring, const struct ring_reader *reader);
/* Unmaps *ring unless it is NULL, and sets it to NULL. */
void ring_unmap(struct perf_event_mmap_page **ring, size_t bytes);
