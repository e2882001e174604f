/* The ways in which a counted program reaches the memory that ctrstat --regions shares with it. */
#pragma once

#include "job/region_shm.h"

/* address is the value of REGIONS_VARIABLE. Gives NULL if the memory can't be mapped. */
struct region_shm *shm_find_by_address(const char *address);

/*
 * Looks for a ctrstat above a process that lacks the variable, and gives NULL if there is none. A
 * process with more privilege than that ctrstat also gets NULL, and ctrstat learns that it missed
 * it.
 */
struct region_shm *shm_find_unaided(void);
