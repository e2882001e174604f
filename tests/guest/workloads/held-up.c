/* For LD_PRELOAD: now and then a read() comes 100 ms late, as on a busy machine. */
#include <sys/syscall.h>
#include <unistd.h>

/* A prime, so that each of a tick's several reads has its turn. */
enum { READS_BETWEEN_STALLS = 11, STALL_US = 100000 };

ssize_t read(int fd, void *buf, size_t nbytes)
{
    static unsigned reads;
    if (++reads % READS_BETWEEN_STALLS == 0)
        usleep(STALL_US);
    return syscall(SYS_read, fd, buf, nbytes);
}
