/*
 * Keeps the counters of regions from using up the program's descriptors. Eight events on each of
 * 128 threads would take all of the usual 1,024.
 */
#pragma once

/*
 * Takes a new descriptor or -errno, and gives the one to use in its place. Once many are open, that
 * is beyond the soft limit, where the program has none. Without room there, it is -EMFILE if the
 * program would be left with too few.
 */
int descriptor_move_aside(int fd);
