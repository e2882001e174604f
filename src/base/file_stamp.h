/*
 * Tells whether a file has changed without comparing its times with this machine's clock. A file
 * server stamps files by its own, and one that is behind makes a new file look like an old one.
 */
#pragma once

#include <stdbool.h>
#include <sys/stat.h>
#include <sys/types.h>

#include "base/arena.h"

/* Zeroed, it is the stamp of no file. */
struct file_stamp {
    ino_t inode;
    off_t size;
    struct timespec modified, changed;
};

typedef ARRAY(struct file_stamp) file_stamp_list;

static inline bool time_is_later(struct timespec a, struct timespec b)
{
    return a.tv_sec != b.tv_sec ? a.tv_sec > b.tv_sec : a.tv_nsec > b.tv_nsec;
}

struct file_stamp file_stamp_of(const struct stat *status);
/* The path is as the process knows it, perhaps under another root directory. */
struct file_stamp file_stamp_take(pid_t pid, const char *path);
bool file_stamps_match(const struct file_stamp *a, const struct file_stamp *b);

/* Whether the file's times are known to come from this machine's clock. */
bool file_has_our_clock(const char *path);
