#include "system/running_process.h"

#include <dirent.h>
#include <errno.h>
#include <poll.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/root.h"
#include "system/proc_thread.h"

/* Empty if it cannot be read. The caller frees it. */
static Bytes read_entry(pid_t pid, const char *name) {
    enum { LONGEST = 16 << 20 };
    OWNED_STRING path = memory_format("/proc/%d/%s", pid, name);
    Bytes text = {0};
    Error ignored;
    file_read(path, LONGEST, &text, &ignored);
    bytes_append(&text, "", 0);
    return text;
}

static sigset_t ending_signals(void) {
    static const int numbers[] = {SIGINT, SIGQUIT, SIGTERM, SIGHUP};
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        struct sigaction action;
        /* nohup has had it ignored, and that is to hold. */
        if (numbers[i] != SIGHUP ||
            (sigaction(SIGHUP, NULL, &action) == 0 && action.sa_handler != SIG_IGN)) {
            sigaddset(&set, numbers[i]);
        }
    }
    return set;
}

bool running_process_open(RunningProcess *target, pid_t pid, Error *error) {
    const sigset_t ending = ending_signals();
    *target = (RunningProcess){.fd = (int)syscall(SYS_pidfd_open, pid, 0)};
    if (target->fd < 0) {
        return FAIL(error, "pidfd_open: %s", strerror(errno));
    }
    sigprocmask(SIG_BLOCK, &ending, &target->mask);
    return true;
}

void running_process_close(RunningProcess *target) {
    const sigset_t ending = ending_signals();
    while (sigtimedwait(&ending, NULL, &(struct timespec){0}) > 0) {
    }
    sigprocmask(SIG_SETMASK, &target->mask, NULL);
    close(target->fd);
}

bool running_process_is_over(RunningProcess *target) {
    const sigset_t ending = ending_signals();
    target->is_left |= sigtimedwait(&ending, NULL, &(struct timespec){0}) > 0;
    return target->is_left || poll(&(struct pollfd){.fd = target->fd, .events = POLLIN}, 1, 0) > 0;
}

Strings process_arguments(pid_t pid) {
    Bytes line = read_entry(pid, "cmdline");
    Strings words = {0};
    /* A program that rewrites its title leaves zeros after it. */
    while (line.count > 0 && !line.items[line.count - 1]) {
        line.count--;
    }
    for (size_t at = 0; at < line.count; at += strlen(line.items + at) + 1) {
        ARRAY_PUSH(&words, memory_format("%s", line.items + at));
    }
    ARRAY_FREE(&line);
    return words;
}

bool process_command(pid_t pid, Strings *command, Error *error) {
    const long process = proc_status_number(pid, "Tgid");
    if (process == 0) {
        return FAIL(error, "there is no process %d", pid);
    }
    if (process != pid) {
        return FAIL(error, "%d is a thread; its process is %ld", pid, process);
    }
    if (pid == getpid()) {
        return FAIL(error, "process %d is this very recording", pid);
    }
    *command = process_arguments(pid);
    if (command->count == 0) {
        ARRAY_PUSH(command, memory_format("(process %d)", pid));
    }
    ARRAY_PUSH(command, NULL);
    return true;
}

char *process_program(pid_t pid) {
    OWNED_STRING link = memory_format("/proc/%d/exe", pid);
    char *path = realpath(link, NULL);
    return path ? path : root_read_link(pid, "exe");
}

int64_t process_start_time(pid_t pid) {
    enum { FIELDS_AFTER_NAME = 20 }; /* up to `starttime`, which is in ticks since the boot */
    Bytes stat = read_entry(pid, "stat");
    const char *field = strrchr(stat.items, ')');
    for (int i = 0; field && i < FIELDS_AFTER_NAME; i++) {
        field = strchr(field + 1, ' ');
    }
    const int64_t since_boot =
        field ? strtoll(field, NULL, 10) * (SECOND / sysconf(_SC_CLK_TCK)) : 0;
    const int64_t now = clock_now(CLOCK_MONOTONIC); /* first, so that a delay makes it earlier */
    const int64_t start = since_boot - clock_now(CLOCK_BOOTTIME) + now;
    ARRAY_FREE(&stat);
    return MAX(start, 0);
}

bool process_is_alive(pid_t pid) {
    ProcThread files = proc_thread_of(pid, pid);
    const ThreadState state = proc_thread_read_state(&files, &(Wait){0});
    proc_thread_close(&files);
    return state != THREAD_GONE;
}

bool process_started_between(pid_t pid, int64_t earliest, int64_t latest) {
    if (pid <= 0 || (kill(pid, 0) != 0 && errno == ESRCH)) {
        return false;
    }
    const int64_t start = process_start_time(pid); /* rounded down to a tick */
    return start + SECOND / sysconf(_SC_CLK_TCK) > earliest && start <= latest &&
           process_is_alive(pid);
}

bool process_is_changing(pid_t pid) {
    Bytes words = read_entry(pid, "cmdline");
    const bool is_empty = words.count == 0;
    ARRAY_FREE(&words);
    return is_empty;
}

static bool entry_has(pid_t pid, const char *name, const char *text) {
    Bytes entry = read_entry(pid, name);
    const bool has = memmem(entry.items, entry.count, text, strlen(text));
    ARRAY_FREE(&entry);
    return has;
}

/* An exec between the two looks drops the mapping, so the environment comes second. */
bool process_knows_file(pid_t pid, const char *path) {
    return entry_has(pid, "maps", path) || entry_has(pid, "environ", path);
}

Pids process_threads(pid_t pid) {
    OWNED_STRING path = memory_format("/proc/%d/task", pid);
    DIR *folder = opendir(path);
    Pids tids = {0};
    for (const struct dirent *entry = NULL; folder && (entry = readdir(folder));) {
        if (entry->d_name[0] != '.') {
            ARRAY_PUSH(&tids, (pid_t)strtol(entry->d_name, NULL, 10));
        }
    }
    if (folder) {
        closedir(folder);
    }
    return tids;
}

void proc_thread_name(pid_t tid, char *name, size_t capacity) {
    Bytes text = read_entry(tid, "comm");
    snprintf(name, capacity, "%.*s", (int)strcspn(text.items, "\n"), text.items);
    ARRAY_FREE(&text);
}

void process_add_children(Pids *pids, pid_t parent) {
    Pids tids = process_threads(parent);
    ARRAY_EACH(tid, &tids) {
        OWNED_STRING name = memory_format("task/%d/children", *tid);
        Bytes list = read_entry(parent, name);
        char *rest = list.items;
        for (long child = 0; (child = strtol(rest, &rest, 10)) > 0;) {
            ARRAY_PUSH(pids, (pid_t)child);
        }
        ARRAY_FREE(&list);
    }
    ARRAY_FREE(&tids);
}

Pids process_descendants(pid_t pid) {
    Pids pids = {0};
    ARRAY_PUSH(&pids, pid);
    for (size_t i = 0; i < pids.count; i++) {
        process_add_children(&pids, pids.items[i]);
    }
    return pids;
}
