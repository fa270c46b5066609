/* What keeps this user from sampling, and the cure. Each message is the end of a sentence. */
#pragma once

#include <sys/types.h>

#include "base/error.h"

/* The number in a file of /proc/sys, such as "kernel/perf_event_paranoid"; or zero. */
long permissions_read_setting(const char *name);

/* `cause` is the errno of perf_event_open. It returns false, as FAIL does. */
bool permissions_explain_perf(int cause, Error *error);

/* The values of kernel.yama.ptrace_scope, by whom they let a process be traced. */
typedef enum YamaScope { YAMA_OFF, YAMA_ANCESTORS, YAMA_ROOT, YAMA_NOBODY } YamaScope;

YamaScope permissions_yama_scope(void);

/* Whether this user may read a process's memory and stop it. */
bool permissions_check_trace(pid_t pid, Error *error);
