#include "base/file_stamp.h"

#include <linux/magic.h>
#include <stdint.h>
#include <sys/statfs.h>

struct file_stamp file_stamp_of(const struct stat *status)
{
    return (struct file_stamp){status->st_ino, status->st_size, status->st_mtim, status->st_ctim};
}

struct file_stamp file_stamp_take(pid_t pid, const char *path)
{
    SCOPED_ARENA arena = {0};
    struct stat status;
    const bool exists = stat(arena_printf(&arena, "/proc/%d/root%s", pid, path), &status) == 0 ||
                        stat(path, &status) == 0;
    return exists ? file_stamp_of(&status) : (struct file_stamp){0};
}

static bool times_match(struct timespec a, struct timespec b)
{
    return a.tv_sec == b.tv_sec && a.tv_nsec == b.tv_nsec;
}

bool file_stamps_match(const struct file_stamp *a, const struct file_stamp *b)
{
    return a->inode == b->inode && a->size == b->size && times_match(a->modified, b->modified) &&
           times_match(a->changed, b->changed);
}

/* Any other file system, such as NFS, Lustre or one of FUSE, may have another machine's. */
bool file_has_our_clock(const char *path)
{
    enum { ZFS_MAGIC = 0x2fc12fc1 };
    static const uint32_t local_types[] = {EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC, BTRFS_SUPER_MAGIC,
                                           F2FS_SUPER_MAGIC, ZFS_MAGIC,       OVERLAYFS_SUPER_MAGIC,
                                           TMPFS_MAGIC,      RAMFS_MAGIC,     SQUASHFS_MAGIC};
    struct statfs system;
    if (statfs(path, &system) != 0)
        return false;
    for (size_t i = 0; i < LENGTH(local_types); i++)
        if ((uint32_t)system.f_type == local_types[i])
            return true;
    return false;
}
