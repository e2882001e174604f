/* Which built-in metrics make up a CPU's top-down tree, and which a group's name stands for. */
#pragma once

#include "metric/builtin.h"

/* Lists the nodes of this CPU's tree, depth first: for one kind of core, or if NULL for any. */
builtin_list builtin_tree(struct catalog *catalog, const char *core_type);

/*
 * Finds a group's members on this CPU, given its name in any case. The groups are those of
 * tables/groups.txt, and perf's for the levels and branches of the tree, whose members have perf's
 * names. Returns false if this CPU has no such group.
 */
bool builtin_group(struct catalog *catalog, const char *name, string_list *members);
