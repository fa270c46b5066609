#include "system/proc_thread.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"

enum { TEXT_SIZE = 1024, ARGUMENT_COUNT = 6 };

/* Most of a script's commands are, by the first look. This costs far less than a failed open. */
static bool is_gone(const ProcThread *files) {
    return syscall(SYS_tgkill, files->pid, files->tid, 0) != 0 && errno == ESRCH;
}

/* Opens `*fd` if need be. It stays open unless descriptors are getting short. */
static bool read_text(const ProcThread *files, const char *name, int *fd, char text[TEXT_SIZE]) {
    static long most_kept;
    most_kept = most_kept ? most_kept : sysconf(_SC_OPEN_MAX) / 2;
    if (*fd < 0 && !is_gone(files)) {
        OWNED_STRING path = memory_format("/proc/%d/task/%d/%s", files->pid, files->tid, name);
        *fd = open(path, O_RDONLY | O_CLOEXEC);
    }
    const ssize_t length = *fd < 0 ? -1 : pread(*fd, text, TEXT_SIZE - 1, 0);
    text[length > 0 ? length : 0] = '\0';
    if (*fd > most_kept) {
        close(*fd);
        *fd = -1;
    }
    return length > 0;
}

void proc_thread_close(ProcThread *files) {
    const int fds[] = {files->schedstat, files->syscall, files->stat};
    for (size_t i = 0; i < COUNT_OF(fds); i++) {
        if (fds[i] >= 0) {
            close(fds[i]);
        }
    }
}

Progress proc_thread_read_progress(ProcThread *files) {
    char text[TEXT_SIZE];
    char *rest = text;
    read_text(files, "schedstat", &files->schedstat, text);
    const int64_t cpu_clock = strtoll(rest, &rest, 10);
    const int64_t delay = strtoll(rest, &rest, 10);
    return (Progress){cpu_clock, delay, strtoll(rest, NULL, 10)};
}

static bool is_one_of(const char *name, const char *list) {
    OWNED_STRING word = memory_format(" %s ", name);
    return strstr(list, word) != NULL;
}

static bool is_pipe(const ProcThread *files, uint64_t fd) {
    OWNED_STRING path = memory_format("/proc/%d/fd/%d", files->tid, (int)fd);
    struct stat status;
    return stat(path, &status) == 0 && S_ISFIFO(status.st_mode);
}

static void classify(const ProcThread *files, const uint64_t *arguments, Wait *wait) {
    const char *name = syscall_name(wait->syscall);
    if (!name) {
        return;
    }
    if (is_one_of(name, " wait4 waitid rt_sigsuspend rt_sigtimedwait pause vfork clone clone3 ")) {
        wait->kind = WAIT_CHILD;
        wait->child = strcmp(name, "wait4") == 0                             ? (int32_t)arguments[0]
                      : strcmp(name, "waitid") == 0 && arguments[0] == P_PID ? (int32_t)arguments[1]
                                                                             : 0;
    } else if (is_one_of(name, " read readv write writev splice ") &&
               is_pipe(files, arguments[0])) {
        wait->kind = WAIT_PIPE;
    } else if ((strcmp(name, "pselect6") == 0 && !arguments[4] && arguments[5]) ||
               (strcmp(name, "ppoll") == 0 && !arguments[2] && arguments[3])) {
        wait->kind = WAIT_JOBS; /* it has no timeout, and a signal mask */
    } else if (is_one_of(name,
                         " poll ppoll select pselect6 epoll_wait epoll_pwait epoll_pwait2 ")) {
        wait->kind = WAIT_SEVERAL;
    }
}

/*
 * The fields of `stat` that follow the name, starting with the state's letter. Empty if it has
 * gone.
 */
static const char *read_stat(ProcThread *files, char text[TEXT_SIZE]) {
    const char *name_end = read_text(files, "stat", &files->stat, text) ? strrchr(text, ')') : NULL;
    return name_end && name_end[1] ? name_end + 2 : "";
}

static char read_letter(ProcThread *files) {
    char text[TEXT_SIZE];
    return *read_stat(files, text);
}

static bool means_stopped(char letter) {
    return letter == 'T' || letter == 't';
}

/* Anyone may read this much. */
static ThreadState read_public_state(ProcThread *files, Wait *wait) {
    const char letter = read_letter(files);
    wait->syscall = NO_SYSCALL;
    wait->kind = WAIT_CHILD; /* the likeliest, if it has any */
    wait->is_stopped = means_stopped(letter);
    if (!letter || strchr("ZXx", letter)) {
        return THREAD_GONE;
    }
    return letter == 'R' ? THREAD_RUNNING : THREAD_BLOCKED_UNREADABLE;
}

bool proc_thread_is_running(ProcThread *files) {
    return read_letter(files) == 'R';
}

bool proc_thread_is_stopped(ProcThread *files) {
    return means_stopped(read_letter(files));
}

/* Fields have the numbers that proc_pid_stat(5) gives them. */
static uint64_t stat_number(const char *fields, int number) {
    enum { STATE = 3 };
    for (int i = STATE; fields && i < number; i++) {
        fields = *fields ? strchr(fields + 1, ' ') : NULL;
    }
    return fields ? strtoull(fields, NULL, 10) : 0;
}

ThreadFacts proc_thread_read_facts(ProcThread *files) {
    enum { FLAGS = 9, SIZE = 23, START_OF_CODE = 26, END_OF_CODE = 27, START_OF_STACK = 28 };
    enum { PF_EXITING = 4 };
    char text[TEXT_SIZE];
    const char *fields = read_stat(files, text);
    if (!*fields || strchr("ZXx", *fields) || stat_number(fields, FLAGS) & PF_EXITING) {
        return (ThreadFacts){0};
    }
    const uint64_t code = stat_number(fields, START_OF_CODE);
    ThreadFacts facts = {
        .is_alive = true,
        .is_running = *fields == 'R',
        .program = code ? seam_key_add(seam_key_add(code, stat_number(fields, END_OF_CODE)),
                                       stat_number(fields, START_OF_STACK))
                        : 0,
        .size = stat_number(fields, SIZE)};
    const char *name = strchr(text, '(') + 1;
    snprintf(facts.name, sizeof facts.name, "%.*s", (int)(fields - strlen(") ") - name), name);
    return facts;
}

/* glibc keeps its list of robust mutexes in the thread's block, which starts with its own address.
 */
uintptr_t proc_thread_pointer(pid_t tid) {
    uintptr_t words[128];
    uintptr_t list = 0;
    size_t size = 0;
    if (syscall(SYS_get_robust_list, tid, &list, &size) != 0) {
        return 0;
    }
    const uintptr_t first = list - sizeof words;
    const bool is_read =
        process_vm_readv(tid, &(struct iovec){words, sizeof words}, 1,
                         &(struct iovec){(void *)first, sizeof words}, 1, 0) == sizeof words;
    for (size_t i = 0; is_read && i + 2 < COUNT_OF(words); i++) {
        if (words[i] == first + i * sizeof *words && words[i + 2] == words[i]) {
            return words[i];
        }
    }
    return 0;
}

bool proc_thread_looks_like_background_job(ProcThread *files) {
    enum { GROUP = 5, IGNORED_SIGNALS = 33 };
    char text[TEXT_SIZE];
    const char *fields = read_stat(files, text);
    return stat_number(fields, IGNORED_SIGNALS) >> (SIGINT - 1) & 1 ||
           stat_number(fields, GROUP) == (uint64_t)files->pid;
}

long proc_status_number(pid_t tid, const char *field) {
    OWNED_STRING path = memory_format("/proc/%d/status", tid);
    OWNED_STRING line = NULL;
    size_t capacity = 0;
    long number = 0;
    FILE *status = fopen(path, "re");
    while (status && !number && getline(&line, &capacity, status) > 0) {
        const bool is_it = strncmp(line, field, strlen(field)) == 0 && strchr(line, '\t');
        number = is_it ? strtol(strrchr(line, '\t'), NULL, 10) : 0;
    }
    if (status) {
        fclose(status);
    }
    return number;
}

/* The file has "running", or the call's number, its arguments unless that is -1, sp and pc. */
ThreadState proc_thread_read_state(ProcThread *files, Wait *wait) {
    char text[TEXT_SIZE];
    uint64_t arguments[ARGUMENT_COUNT] = {0};
    if (!read_text(files, "syscall", &files->syscall, text)) {
        return errno == ESRCH ? THREAD_GONE : read_public_state(files, wait);
    }
    if (text[0] == 'r') {
        return THREAD_RUNNING;
    }
    char *rest = text;
    wait->syscall = (int32_t)strtol(rest, &rest, 10);
    for (size_t i = 0; wait->syscall >= 0 && i < ARGUMENT_COUNT; i++) {
        arguments[i] = strtoull(rest, &rest, 16);
    }
    files->argument = arguments[0];
    wait->sp = strtoull(rest, &rest, 16);
    wait->pc = strtoull(rest, &rest, 16);
    wait->is_stopped = means_stopped(read_letter(files));
    classify(files, arguments, wait);
    return !wait->sp                         ? THREAD_GONE
           : wait->syscall == SYS_exit_group ? THREAD_RUNNING
                                             : THREAD_BLOCKED;
}
