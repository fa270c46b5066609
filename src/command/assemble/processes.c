/* The table of the programs that ran. */
#include "assemble/assembly.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/shell_words.h"
#include "capture/arguments.h"

int64_t thread_summary_end(const ThreadSummary *summary) {
    const Execution *next = summary->execution ? summary->execution->next : NULL;
    return next && next->start < summary->last_seen ? next->start : summary->last_seen;
}

/* A fork that does nothing but exec is part of the program that it starts. */
static const Execution *program_of(const Execution *execution) {
    while (execution->next &&
           (execution->passes_on || (execution_is_forked(execution) && !execution->has_samples))) {
        execution = execution->next;
    }
    return execution;
}

/* Whether it is a fork that became a program of which nothing was seen. */
static bool is_unseen_program(const Execution *execution) {
    return execution->last_exec && !execution->next && execution_is_forked(execution);
}

static StringId name_of(const Assembly *assembly, const Execution *execution) {
    const bool is_other = is_unseen_program(execution);
    const char *program = is_other          ? path_base(execution->last_exec->program)
                          : execution->name ? interner_key(&assembly->tree.names, execution->name)
                                            : "";
    OWNED_STRING name = memory_format("%s%s", program,
                                      !execution_is_forked(execution) || is_other    ? ""
                                      : execution_has(execution, SEAM_RUNS_COMMANDS) ? " (subshell)"
                                                                                     : " (fork)");
    return profile_add_string(assembly->profile, name);
}

static char *recorded_command(const Profile *profile) {
    Bytes line = {0};
    ARRAY_EACH(word, &profile->recording.command)
        shell_words_append(&line, profile_string(profile, *word));
    return line.items;
}

/* NULL if they are unknown. A fork has those of the program that it is a copy of. */
static char *arguments_of(const Assembly *assembly, const Execution *execution) {
    const Capture *capture = assembly->capture;
    if (is_unseen_program(execution)) {
        return arguments_text(capture, execution->process->wire.id,
                              execution->last_exec->wire.time);
    }
    while (execution_is_forked(execution) && execution->starter) {
        execution = execution->starter;
    }
    char *given = execution->starter ? arguments_text(capture, execution->starter->process->wire.id,
                                                      execution->start)
                                     : NULL;
    char *text = given ? given : arguments_text(capture, execution->process->wire.id, 0);
    const bool is_command = execution == assembly->tree.executions.items[0];
    return text || !is_command ? text : recorded_command(assembly->profile);
}

static int64_t within(int64_t time) {
    return time < 0 ? 0 : time < INT64_MAX / 4 ? time : INT64_MAX / 4;
}

/* Such a thread is only there to give others their place. */
static bool is_of_other_period(const Assembly *assembly, const ThreadSummary *summary) {
    return summary->starts_in_other_period &&
           thread_summary_end(summary) <= assembly->options->start;
}

/*
 * A shell is a VM only if its script is part of the profile, and does more than launch a program.
 */
static bool is_vm(const Assembly *assembly, const WireRuntime *runtime) {
    const ProcessTree *tree = &assembly->tree;
    const Execution *execution = interner_get(&tree->by_process, &runtime->process, sizeof(WireId));
    const bool is_launcher =
        execution && execution->next && execution->first == tree->executions.items[0] &&
        assembly->options->is_wall_assumed &&
        assembly->profile->datasets.items == profile_dataset(assembly->profile, "cpu");
    return !(wire_capabilities(runtime) & SEAM_RUNS_COMMANDS) ||
           (execution && execution->script.kind && !is_launcher);
}

/* `first` is the earliest of the executions that make up the run. */
static void add_row(Assembly *assembly, const Execution *first) {
    const Execution *execution = program_of(first);
    OWNED_STRING arguments = arguments_of(assembly, execution);
    const int64_t start = within(within(first->start) - assembly->options->start);
    ARRAY_PUSH(&assembly->profile->processes,
               (Process){.start = first->starter ? start : 0,
                         .pid = execution->process->wire.pid,
                         .parent_pid = execution->process->wire.parent_pid,
                         .command = name_of(assembly, execution),
                         .arguments = profile_add_string(assembly->profile, arguments)});
}

void assembly_add_processes(Assembly *assembly) {
    ARRAY_EACH(runtime, &assembly->capture->processes.runtimes) {
        if (is_vm(assembly, &runtime->wire)) {
            ARRAY_PUSH(&assembly->vms, *runtime);
        }
    }
    Profile *profile = assembly->profile;
    const int64_t origin = assembly->options->start;
    Interner rows = {0};
    INTERNER_EACH(id, &assembly->summaries) {
        const ThreadSummary *summary = interner_at(&assembly->summaries, id);
        if (!summary->execution || summary->wire->origin == WIRE_BY_LIBRARY ||
            is_of_other_period(assembly, summary)) {
            continue;
        }
        const WireProcess *wire = &program_of(summary->execution)->process->wire;
        const uint32_t row = interner_add(&rows, &wire->id, sizeof wire->id) - 1;
        if (row == profile->processes.count) {
            add_row(assembly, summary->execution);
        }
        Process *process = &profile->processes.items[row];
        const int64_t duration = within(thread_summary_end(summary) - origin) - process->start;
        process->duration = MAX(process->duration, duration);
        process->cpu_time = within(process->cpu_time + within(summary->cpu_time));
    }
    interner_free(&rows);
}
