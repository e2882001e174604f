/* From the kernel's errno to a status and a reason that a person can act on. */
#pragma once

#include "plan/plan.h"

struct count_status open_error_explain(struct machine *machine, const struct group_member *member,
                                       struct counter_target target, int cause);
/* For a member that opens alone and not in its group. */
struct count_status open_error_in_group(void);
/* For a read that gave too few words, or -errno. */
struct count_status read_error_explain(ssize_t result);
/* For a counter that would not start or stop, or a watchpoint that would not move in its turn. */
struct count_status enable_error_explain(bool moving);
