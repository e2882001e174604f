/* Gathers the changes of one count in all the reports, so that many commands make one table. */
#pragma once

#include "print/writer.h"
#include "result/comparison.h"

/* The changes of one event and scope, by report. There is at least one. */
typedef ARRAY(const struct change *) change_group;
typedef ARRAY(change_group) change_group_list;

/* Groups the changes that change_is_listed() accepts, in the order of the comparison. */
change_group_list diff_groups(const struct writer *writer, const struct comparison *comparison);
