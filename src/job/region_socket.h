/*
 * How a process reaches ctrstat --regions when it has lost REGIONS_VARIABLE or the descriptor.
 * ctrstat listens on an abstract Unix socket, whose name a descendant can work out from procfs, and
 * answers each descendant that connects with the descriptor of the shared memory. A process that
 * maps it adds one to socket_users there, so any other connection stands for a missed process.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/socket.h>
#include <sys/un.h>

/* The name in procfs of a process that may have such a socket. */
#define REGION_SERVER_NAME "ctrstat"

/* A process, as every user can see it. */
struct lineage {
    pid_t parent;
    uint32_t start; /* in clock ticks. It tells apart processes of one pid in several namespaces */
    bool has_server_name;
};

/* Returns false if procfs does not show the process. */
bool lineage_read(pid_t pid, struct lineage *lineage);

/* Fills in the address of that process's socket, and returns its length. */
socklen_t region_socket_address(pid_t pid, uint32_t start, struct sockaddr_un *address);
void region_socket_send(int connection, int fd);
/* Gives the descriptor that was sent, or -1. */
int region_socket_receive(int connection);
