/*
 * Runs a command with perf_event_open refused by seccomp, as container runtimes do.
 *
 *   refuse EPERM|ENOSYS COMMAND [ARG...]
 *   refuse PIDFD COMMAND [ARG...]          pidfd_open gives ENOSYS instead, as before Linux 5.3
 */
#include <err.h>
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    if (argc < 3)
        errx(2, "usage: refuse EPERM|ENOSYS|PIDFD COMMAND [ARG...]");
    const unsigned error = strcmp(argv[1], "EPERM") == 0 ? EPERM : ENOSYS;
    const unsigned call = strcmp(argv[1], "PIDFD") == 0 ? SYS_pidfd_open : SYS_perf_event_open;
    struct sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | error),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    const struct sock_fprog program = {sizeof filter / sizeof *filter, filter};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) != 0 ||
        prctl(PR_SET_SECCOMP, (long)SECCOMP_MODE_FILTER, &program) != 0)
        err(1, "seccomp");
    execvp(argv[2], argv + 2);
    err(1, "%s", argv[2]);
}
