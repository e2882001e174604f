/* Hands the shared memory of --regions to the descendants that ask at job/region_socket.h's socket.
 */
#include "run/regions/regions.h"

#include <errno.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "job/region_socket.h"
#include "machine/tasks.h"

void shm_server_listen(struct shm_server *server, uint32_t start)
{
    struct sockaddr_un address;
    const socklen_t length = region_socket_address(getpid(), start, &address);
    /* The program may have been installed under another name. */
    prctl(PR_SET_NAME, REGION_SERVER_NAME);
    server->listener = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (server->listener >= 0 && (bind(server->listener, (struct sockaddr *)&address, length) < 0 ||
                                  listen(server->listener, SOMAXCONN) < 0))
        shm_server_stop_listening(server);
}

void shm_server_stop_listening(struct shm_server *server)
{
    if (server->listener >= 0)
        close(server->listener);
    server->listener = -1;
}

enum kinship { KIN_DESCENDANT, KIN_STRANGER, KIN_UNKNOWN };

/* ctrstat adopts the command's orphans, so it is an ancestor of all the command's processes. */
static enum kinship kinship_of(int connection)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    if (getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) < 0 ||
        procfs_view() != PROCFS_OURS)
        return KIN_UNKNOWN;
    struct lineage process = {.parent = peer.pid};
    while (process.parent > 0 && process.parent != getpid())
        if (!lineage_read(process.parent, &process))
            return KIN_UNKNOWN;
    return process.parent > 0 ? KIN_DESCENDANT : KIN_STRANGER;
}

/* One connection at a time, so that a flood of them can't keep ctrstat from its other work. */
bool shm_server_answer(struct shm_server *server)
{
    if (server->listener < 0)
        return false;
    const int connection = accept4(server->listener, NULL, NULL, SOCK_CLOEXEC);
    if (connection < 0) {
        /* A connection that can't be accepted would keep the socket readable. */
        if (errno != EAGAIN) {
            server->callers++;
            shm_server_stop_listening(server);
        }
        return false;
    }
    const enum kinship kinship = kinship_of(connection);
    server->callers += kinship != KIN_STRANGER;
    if (kinship == KIN_DESCENDANT)
        region_socket_send(connection, server->fd);
    close(connection);
    return true;
}
