#include "record/process.h"

#include "record/channel.h"
#include "syscall/syscall.h"
#include "wire/arguments.h"

static WireId current;

void process_begin(WireId fork_stack) {
    const WireProcess process = {.id = channel_new_id(),
                                 .forked_from = current,
                                 .fork_stack = fork_stack,
                                 .pid = sys_pid(),
                                 .parent_pid = (pid_t)SYSCALL(getppid, 0),
                                 .time = sys_clock(CLOCK_MONOTONIC)};
    current = process.id;
    channel_send(WIRE_PROCESS, &process, sizeof process, NULL, 0);
}

WireId process_id(void) {
    return current;
}

void process_note_arguments(char *const *words, int64_t exec_time) {
    if (!words || !channel_is_open() || !channel_header()->wants_arguments) {
        return;
    }
    WireArguments arguments = wire_arguments_measure(current, words);
    arguments.exec_time = exec_time;
    Draft draft;
    char *to = channel_begin(&draft, WIRE_ARGUMENTS, sizeof arguments + arguments.size);
    if (to) {
        wire_arguments_write(to, &arguments, words);
        channel_commit(&draft);
    }
}

static void send_exit(WireExit exit) {
    exit.time = sys_clock(CLOCK_MONOTONIC);
    if (channel_is_open() && channel_is_shared()) {
        channel_send(WIRE_EXIT, &exit, sizeof exit, NULL, 0);
    }
}

void process_note_exit(WireId thread) {
    struct rusage own = {0};
    struct rusage children = {0};
    SYSCALL(getrusage, RUSAGE_SELF, (long)&own);
    SYSCALL(getrusage, RUSAGE_CHILDREN, (long)&children);
    send_exit((WireExit){.cpu_time = wire_cpu_time(&own) + wire_cpu_time(&children),
                         .thread = thread,
                         .pid = sys_pid(),
                         .parent_pid = (pid_t)SYSCALL(getppid, 0)});
}

void process_note_reaping(pid_t child, const struct rusage *usage) {
    send_exit((WireExit){.cpu_time = wire_cpu_time(usage), .pid = child, .parent_pid = sys_pid()});
}
