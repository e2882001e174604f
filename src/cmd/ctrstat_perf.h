/* Running under the name perf: "perf stat" is ours, and all else is the real perf's. */
#pragma once

/* The index of the word "stat", or 0 under any other name. For other subcommands, never returns. */
int perf_find_stat(int argc, char **argv);
/* Returns unless the command is perf stat's own "record" or "report". */
void perf_pass_on_recording(char *const *command, int stat, char **argv);
