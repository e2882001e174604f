/*
 * Keeps the counters of regions from taking descriptors that the program needs. Eight events on
 * each of 128 threads would take all of the usual 1,024.
 */
#pragma once

/*
 * Takes a new descriptor or -errno, and gives the one to use in its place. That is never a standard
 * stream's, and once the counters have many it is beyond the soft limit, where the program has
 * none. Without room there, it is -EMFILE if the program would be left with too few.
 */
int descriptor_move_aside(int fd);
/* Says that one of those is no longer held. */
void descriptor_note_closed(void);
