#include "job/region_socket.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The fields of /proc/PID/stat, as proc(5) numbers them. */
enum { FIELD_STATE = 3, FIELD_PARENT = 4, FIELD_START = 22 };

/* A program that runs alone calls this too, so it leaves the program's heap untouched. */
bool lineage_read(pid_t pid, struct lineage *lineage)
{
    char path[32];
    char text[512] = "";
    (void)snprintf(path, sizeof path, "/proc/%d/stat", pid);
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    const ssize_t length = read(fd, text, sizeof text - 1);
    close(fd);
    char *name_end = length > 0 ? strrchr(text, ')') : NULL;
    if (!name_end)
        return false;
    *name_end = '\0';
    const char *name = text + strcspn(text, "(");
    *lineage = (struct lineage){.has_server_name = strcmp(name, "(" REGION_SERVER_NAME) == 0};
    const char *space = name_end + 1;
    for (int field = FIELD_STATE; space && field < FIELD_START; field++) {
        if (field == FIELD_PARENT)
            lineage->parent = (pid_t)strtol(space, NULL, 10);
        space = strchr(space + 1, ' ');
    }
    if (space)
        lineage->start = (uint32_t)strtoull(space, NULL, 10);
    return space != NULL;
}

socklen_t region_socket_address(pid_t pid, uint32_t start, struct sockaddr_un *address)
{
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    const int length = snprintf(address->sun_path + 1, sizeof address->sun_path - 1,
                                "ctrstat-regions-%d-%" PRIu32, pid, start);
    return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + (size_t)length);
}

/* One byte, with room for one descriptor. */
struct parcel {
    struct msghdr message;
    struct iovec vector;
    char byte;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
};

static void parcel_init(struct parcel *parcel)
{
    *parcel = (struct parcel){.message = {.msg_iov = &parcel->vector,
                                          .msg_iovlen = 1,
                                          .msg_control = parcel->control,
                                          .msg_controllen = sizeof parcel->control},
                              .vector = {&parcel->byte, 1}};
}

void region_socket_send(int connection, int fd)
{
    struct parcel parcel;
    parcel_init(&parcel);
    struct cmsghdr *header = CMSG_FIRSTHDR(&parcel.message);
    *header = (struct cmsghdr){
        .cmsg_len = CMSG_LEN(sizeof fd), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(CMSG_DATA(header), &fd, sizeof fd);
    sendmsg(connection, &parcel.message, MSG_DONTWAIT | MSG_NOSIGNAL);
}

int region_socket_receive(int connection)
{
    struct parcel parcel;
    parcel_init(&parcel);
    if (recvmsg(connection, &parcel.message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC) <= 0)
        return -1;
    const struct cmsghdr *header = CMSG_FIRSTHDR(&parcel.message);
    int fd = -1;
    if (header && header->cmsg_type == SCM_RIGHTS && header->cmsg_len >= CMSG_LEN(sizeof fd))
        memcpy(&fd, CMSG_DATA(header), sizeof fd);
    return fd;
}
