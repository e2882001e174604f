/* Other processes and their threads, as procfs shows them at this moment. */
#pragma once

#include <sys/types.h>

#include "base/arena.h"

typedef ARRAY(pid_t) id_list;

/* The process that a thread belongs to, or 0 if there is no such thread. */
pid_t task_process(pid_t tid);
/* Its effective user, or -1. */
long task_user(pid_t tid);
/* Once it is gone, its process's name; and "" after that. */
const char *task_name(struct arena *arena, pid_t pid, pid_t tid);
/* Whether it sleeps, is stopped or has ended, and so is not in the middle of creating a thread. */
bool task_is_at_rest(pid_t pid, pid_t tid);

/*
 * A process's threads, oldest first. When threads come and go the list may end early, but it has no
 * gap: so it is whole if it holds what process_newest_thread() gives afterwards.
 */
id_list process_threads(struct arena *arena, pid_t pid);
/* 0 if the process is gone, and -1 if the newest thread ended while we looked. */
pid_t process_newest_thread(pid_t pid);
