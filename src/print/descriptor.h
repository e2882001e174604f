/* Writing and copying through descriptors. A call that fails leaves errno set. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

bool descriptor_write(int fd, const char *text, size_t length);
/* Writes the bytes of the file "from" that lie between start and end. It allocates nothing. */
bool descriptor_copy(int to, int from, off_t start, off_t end);
/* Closes *fd if it is open, and sets it to -1. It preserves errno. */
void descriptor_close(int *fd);
