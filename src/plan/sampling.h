/* The sample periods and the attributes of counters whose records split a count into parts. */
#pragma once

#include "plan/plan.h"

/*
 * The sample period of a member in a split by task: 1 if every event is sampled, and 0 if it can't
 * be sampled. Any other value is the middle of the range from which each run draws its period.
 */
uint64_t member_period(const struct group_member *member);
/* Gives a new random number at each call. CTRSTAT_SEED makes their sequence repeatable. */
uint64_t period_chance(void);
/* Draws a period within 25% of middle. chance is a random number. */
uint64_t period_draw(uint64_t middle, uint64_t chance);
uint64_t period_upper_bound(uint64_t middle);
/* The samples a second above which the kernel throttles a counter. */
uint64_t sampling_rate_limit(const struct machine *machine);

/* Whether the kernel can be told not to swap counters between a task and the one it forked. */
bool kernel_keeps_tasks_apart(void);
/* Tells it so, where it can be, through an inherited event that takes no samples. */
void attributes_keep_tasks_apart(union perf_attr *attr);
/* Has each record of the event end with its time, on the clock of sys_now_ns(). */
void attributes_add_time(union perf_attr *attr);
/* Asks for the records that a plan with by_task needs of that member. */
void attributes_add_records(const struct plan *plan, const struct group *group,
                            const struct group_member *member, union perf_attr *attr);
