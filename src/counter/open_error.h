/* From the kernel's errno to a status and a reason that a person can act on. */
#pragma once

#include "plan/plan.h"

struct verdict refusal_explain(struct machine *machine, const struct member *member,
                               struct site site, int cause);
/* For a member that opens alone and not in its group. */
struct verdict refusal_in_group(void);
/* For a read that gave too few words, or -errno. */
struct verdict refusal_to_read(ssize_t result);
/* For a counter that would not start or stop, or a watchpoint that would not move in its turn. */
struct verdict refusal_to_switch(bool moving);
