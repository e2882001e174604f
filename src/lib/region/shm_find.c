#include "lib/region/shm_find.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/capability.h>
#include <poll.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/count.h"
#include "job/region_socket.h"
#include "sys/process.h"

enum { ANSWER_SECONDS = 10 }; /* how long to wait for a ctrstat that is stopped or stuck */

static bool has_capabilities(void)
{
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {0};
    return syscall(SYS_capget, &header, sets) != 0 || sets[0].permitted || sets[1].permitted;
}

/*
 * The memory says which counters to open. A program such as sudo clears the environment so that its
 * caller has no such say, and so only a ctrstat with at least this process's privilege is obeyed.
 */
static bool may_obey(uid_t user, gid_t group)
{
    if (getauxval(AT_SECURE))
        return false;
    return user == 0 || (user == getuid() && user == geteuid() && group == getgid() &&
                         group == getegid() && !has_capabilities());
}

/* nonce is from REGIONS_VARIABLE, or NULL. The descriptor's number may be another file's by now. */
static bool is_shared_memory(int fd, const uint64_t *nonce)
{
    uint64_t found = 0;
    if (fcntl(fd, F_GET_SEALS) <= 0)
        return false;
    if (nonce)
        return pread(fd, &found, sizeof found, 0) == sizeof found && found == *nonce;
    struct stat status;
    return pread(fd, &found, sizeof found, offsetof(struct region_shm, magic)) == sizeof found &&
           found == SHM_MAGIC && fstat(fd, &status) == 0 && status.st_size == SHM_BYTES &&
           may_obey(status.st_uid, status.st_gid);
}

static struct region_shm *map(int fd, const uint64_t *nonce)
{
    if (!is_shared_memory(fd, nonce))
        return NULL;
    void *shm = mmap(NULL, SHM_FIRST_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (shm == MAP_FAILED)
        return NULL;
    madvise(shm, SHM_FIRST_BYTES, MADV_DONTDUMP); /* a core dump would fill in its holes */
    return shm;
}

static struct region_shm *map_and_close(int fd, const uint64_t *nonce)
{
    if (fd < 0)
        return NULL;
    struct region_shm *shm = map(fd, nonce);
    close(fd);
    return shm;
}

/* This takes ctrstat's user and PID namespace. */
static struct region_shm *map_through_procfs(pid_t pid, int fd, const uint64_t *nonce)
{
    char path[64];
    struct stat status;
    (void)snprintf(path, sizeof path, "/proc/%d/fd/%d", pid, fd);
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return NULL;
    return map_and_close(open(path, O_RDWR | O_CLOEXEC), nonce);
}

/* Gives a connection, or -1 if that process does not listen in this network namespace. */
static int connect_to(pid_t pid, uint32_t start)
{
    struct sockaddr_un address;
    const socklen_t length = region_socket_address(pid, start, &address);
    const struct timeval patience = {.tv_sec = ANSWER_SECONDS};
    const int connection = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (connection < 0)
        return -1;
    setsockopt(connection, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    if (TEMP_FAILURE_RETRY(connect(connection, (struct sockaddr *)&address, length)) == 0)
        return connection;
    close(connection);
    return -1;
}

/* Even a process that will not obey waits, so that ctrstat can see whose descendant it is. */
static void await_answer(int connection)
{
    const uint64_t deadline = sys_now_ns() + (uint64_t)ANSWER_SECONDS * NS_PER_SECOND;
    struct pollfd answer = {.fd = connection, .events = POLLIN};
    for (uint64_t now = sys_now_ns(); now < deadline; now = sys_now_ns())
        if (poll(&answer, 1, (int)((deadline - now) / NS_PER_MS)) >= 0 || errno != EINTR)
            return;
}

/* Closes the connection. Anyone can listen under any name, so the listener's user is checked. */
static struct region_shm *map_through_socket(int connection, const uint64_t *nonce)
{
    if (connection < 0)
        return NULL;
    struct ucred peer;
    socklen_t size = sizeof peer;
    struct region_shm *shm = NULL;
    await_answer(connection);
    if (getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
        may_obey(peer.uid, peer.gid))
        shm = map_and_close(region_socket_receive(connection), nonce);
    close(connection);
    if (shm && shm->version == SHM_VERSION)
        __atomic_fetch_add(&shm->socket_users, 1, __ATOMIC_RELAXED);
    return shm;
}

struct region_shm *shm_find_by_address(const char *address)
{
    SCOPED_ARENA arena = {0};
    const string_list words = text_split(&arena, address, ":");
    uint64_t pid = 0;
    uint64_t fd = 0;
    uint64_t nonce = 0;
    if (words.count != 3 || !parse_number(words.items[0], &pid) || pid > INT_MAX ||
        !parse_number(words.items[1], &fd) || fd > INT_MAX || !parse_hex(words.items[2], &nonce))
        return NULL;
    struct region_shm *shm = map((int)fd, &nonce);
    if (!shm)
        shm = map_through_procfs((pid_t)pid, (int)fd, &nonce);
    if (!shm)
        shm = map_through_socket(connect_to((pid_t)pid, shm_nonce_start(nonce)), &nonce);
    return shm;
}

/* Each ctrstat takes the first free descriptor from the usual one on, so the innermost has the
 * last. */
static struct region_shm *map_inherited(void)
{
    enum { MOST_TRIES = 8 };
    const int first = shm_first_descriptor();
    struct region_shm *shm = NULL;
    for (int fd = first + MOST_TRIES - 1; !shm && fd >= first; fd--)
        shm = map(fd, NULL);
    return shm;
}

struct region_shm *shm_find_unaided(void)
{
    struct lineage process;
    for (pid_t pid = getppid(); pid > 0 && lineage_read(pid, &process); pid = process.parent) {
        if (!process.has_server_name)
            continue;
        const int connection = connect_to(pid, process.start);
        if (connection >= 0)
            return map_through_socket(connection, NULL);
        struct region_shm *shm = map_through_procfs(pid, shm_first_descriptor(), NULL);
        if (shm)
            return shm;
    }
    /* A PID namespace hides the ancestors. */
    return map_inherited();
}
