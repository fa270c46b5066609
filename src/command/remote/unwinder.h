/* Walks the stacks of another process's thread, by reading its memory. */
#pragma once

#include "remote/task_list.h"

typedef struct Remote Remote;

/* `recorder` is the path of the preloaded library. Ids come from `header`. */
Remote *remote_create(Capture *capture, WireHeader *header, const char *recorder,
                      const SeamAdapter *const *adapters);
void remote_destroy(Remote *remote);

typedef struct RemoteThread {
    WireId process;
    WireId thread;
    pid_t pid;
    pid_t tid;
    uintptr_t sp; /* these three are for a blocked thread */
    uintptr_t pc;
    uintptr_t argument; /* its system call's first. vfork keeps its return address there */
} RemoteThread;

/*
 * Starts on a process that has no recorder, and so gets script frames here. It has the mappings of
 * `forked_from`, or none. Tell the space of each new one. It lasts until remote_drop.
 */
AddressSpace *remote_follow(Remote *remote, WireId process, pid_t pid, WireId forked_from);
AddressSpace *remote_space(Remote *remote, WireId process);
void remote_drop(Remote *remote, WireId process);

/* Shows all of the process's modules to the adapters now, and not as stacks reach them. */
void remote_recognize(Remote *remote, const RemoteThread *thread);

/* Walks a blocked thread, script frames included. Returns false if its memory cannot be read. */
bool remote_walk(Remote *remote, const RemoteThread *thread);

/* Walks a thread that a sample has caught. `has_run_on`: it has done nothing else since. */
void remote_walk_sample(Remote *remote, const RemoteThread *thread, const StackCopy *copy,
                        bool has_run_on);

/* Walks a thread that stays stopped meanwhile. */
void remote_walk_stopped(Remote *remote, const RemoteThread *thread, const Registers *registers);

/* Walks a script as it is now. Returns false unless the runtime has SEAM_SCRIPT_FRAMES_ONLY. */
bool remote_walk_script(Remote *remote, const RemoteThread *thread);

/* Lists the tasks of all the threads of that thread's process. */
void remote_list_tasks(Remote *remote, const RemoteThread *thread, TaskList *list);

/* Whether the last walk could read its innermost script frame, if it has any. */
bool remote_walk_is_readable(const Remote *remote);

/* Adds the last walk to the capture: as a sample, or with an `id` as a stack alone. */
void remote_keep(Remote *remote, WireId id, WireSample sample);

/* Has the runtime look up the thread's name, if a walk has found one that does. It ends that walk.
 */
void remote_name_thread(Remote *remote, const RemoteThread *thread);

/* Whether its script frames are in a VM's heap, so that its samples must be taken in at once. */
bool remote_reads_late(Remote *remote, WireId process);

/* Whether its runtime has SEAM_NEEDS_STOP. */
bool remote_needs_stop(Remote *remote, WireId process);

/* Frees what is known of a process that has gone, unless it is followed. */
void remote_forget(Remote *remote, WireId process);

/* Frees the last traces of those that have been forgotten or dropped. */
void remote_compact(Remote *remote);
