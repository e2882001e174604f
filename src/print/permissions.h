/* Giving a new file the permissions of the one that it will replace. */
#pragma once

#include <stdbool.h>

/*
 * Gives the open file the owner, group, mode, ACL and security label of the file at model. If any
 * of them cannot be given, it returns false and leaves the file private to its owner.
 */
bool permissions_copy(const char *model, int fd);
