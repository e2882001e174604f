#include "print/permissions.h"

#include <errno.h>
#include <linux/limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/arena.h"

/* An attribute that the model lacks is removed, as a directory's default ACL may have added it. */
static bool copy_attribute(const char *model, int fd, const char *name, char *wanted, char *present)
{
    const ssize_t length = getxattr(model, name, wanted, XATTR_SIZE_MAX);
    if (length < 0 && errno != ENODATA)
        return errno == ENOTSUP;
    const ssize_t present_length = fgetxattr(fd, name, present, XATTR_SIZE_MAX);
    if (length < 0)
        return present_length < 0 ? errno == ENODATA : fremovexattr(fd, name) == 0;
    if (present_length == length && memcmp(wanted, present, (size_t)length) == 0)
        return true;
    return fsetxattr(fd, name, wanted, (size_t)length, 0) == 0;
}

static bool copy_attributes(const char *model, int fd)
{
    static const char names[][24] = {"system.posix_acl_access", "system.nfs4_acl",
                                     "security.selinux"};
    char *values = malloc(2 * (size_t)XATTR_SIZE_MAX);
    bool copied = values != NULL;
    for (size_t i = 0; copied && i < LENGTH(names); i++)
        copied = copy_attribute(model, fd, names[i], values, values + XATTR_SIZE_MAX);
    free(values);
    return copied;
}

/* The mode comes last, as its group bits are the mask that lets an inherited ACL take effect. */
static bool copy_all(const char *model, int fd)
{
    struct stat wanted;
    struct stat present;
    if (stat(model, &wanted) != 0 || fstat(fd, &present) != 0)
        return false;
    const bool has_owners = present.st_uid == wanted.st_uid && present.st_gid == wanted.st_gid;
    if (!has_owners && fchown(fd, wanted.st_uid, wanted.st_gid) != 0)
        return false;
    if (!copy_attributes(model, fd) || fstat(fd, &present) != 0)
        return false;
    /* A needless chmod would rewrite an NFSv4 ACL. */
    const mode_t mode = wanted.st_mode & ACCESSPERMS;
    return (present.st_mode & ACCESSPERMS) == mode || fchmod(fd, mode) == 0;
}

bool permissions_copy(const char *model, int fd)
{
    if (copy_all(model, fd))
        return true;
    fchmod(fd, S_IRUSR | S_IWUSR);
    return false;
}
