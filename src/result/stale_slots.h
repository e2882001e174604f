/*
 * Corrects Intel's top-down counts that took in the issue slots of another task.
 *
 * When a top-down group is switched in, Linux restores the slots counter only if the group's saved
 * count is not 0, and otherwise leaves it as the last task had it. A group that counts user mode
 * alone saves 0 whenever its task is switched out before it gets to user mode: after a fork, a read
 * of the group, or a stop signal. Such a group therefore has a witness, TOPDOWN.SLOTS_P, which
 * counts the same slots on a general counter.
 */
#pragma once

#include "result/slot_sum.h"

/*
 * Scales the count of a sum that has witnesses down to their slots, if its leaders counted more.
 * That makes the count of slots right again, and that of a share of the slots an estimate.
 */
struct count_value without_stale_slots(const struct slot_sum *sum, struct span span,
                                       struct count_value count);
