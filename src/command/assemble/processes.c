/* The table of the programs that ran. */
#include "assemble/assembly.h"
#include "base/memory.h"

int64_t assembly_end_of(const Assembly *assembly, const Account *account) {
    const RawThread *thread =
        interner_get(&assembly->capture->threads, &account->thread, sizeof(WireId));
    const Run *next = account->run ? account->run->next : NULL;
    return next && next->start < thread->last_seen ? next->start : thread->last_seen;
}

/* A fork that does nothing but exec is part of the program that it starts. */
static const Run *program_of(const Run *run) {
    while (run->next && (run->passes_on || (run_is_forked(run) && !run->has_samples))) {
        run = run->next;
    }
    return run;
}

static StringId name_of(const Assembly *assembly, const Run *run) {
    const bool is_other = run->last_exec && !run->next && run_is_forked(run);
    const uint32_t id = is_other ? run->last_exec->name : run->name;
    OWNED_STRING name =
        memory_format("%s%s", id ? (const char *)interner_key(&assembly->capture->strings, id) : "",
                      !run_is_forked(run) || is_other ? ""
                      : run->is_shell                 ? " (subshell)"
                                                      : " (fork)");
    return profile_add_string(assembly->profile, name);
}

static int64_t within(int64_t time) {
    return time < 0 ? 0 : time < INT64_MAX / 4 ? time : INT64_MAX / 4;
}

/* Such a thread is only there to give others their place. */
static bool is_of_other_period(const Assembly *assembly, const Account *account) {
    const RawThread *thread =
        interner_get(&assembly->capture->threads, &account->thread, sizeof(WireId));
    return thread->starts_in_other_period &&
           assembly_end_of(assembly, account) <= assembly->options->start;
}

/*
 * A shell is a VM only if its script is part of the profile, and does more than launch a program.
 */
static bool is_vm(const Assembly *assembly, const WireRuntime *runtime) {
    const Family *family = &assembly->family;
    const Run *run = interner_get(&family->by_process, &runtime->process, sizeof(WireId));
    const bool is_launcher =
        run && run->next && run->first == family->runs.items[0] &&
        assembly->options->is_wall_assumed &&
        assembly->profile->datasets.items == profile_dataset(assembly->profile, "cpu");
    return !runtime->is_shell || (run && run->script.kind && !is_launcher);
}

void assembly_add_processes(Assembly *assembly) {
    ARRAY_KEEP_IF(runtime, &assembly->capture->runtimes, is_vm(assembly, &runtime->wire));
    Profile *profile = assembly->profile;
    const int64_t origin = assembly->options->start;
    Interner rows = {0};
    INTERNER_EACH(id, &assembly->accounts) {
        const Account *account = interner_at(&assembly->accounts, id);
        if (!account->run || account->wire->origin == WIRE_BY_LIBRARY ||
            is_of_other_period(assembly, account)) {
            continue;
        }
        const Run *run = program_of(account->run);
        const WireProcess *wire = &run->process->wire;
        const uint32_t row = interner_add(&rows, &wire->id, sizeof wire->id) - 1;
        if (row == profile->processes.count) {
            ARRAY_PUSH(&profile->processes,
                       (Process){.start = account->run->starter
                                              ? within(within(account->run->start) - origin)
                                              : 0,
                                 .pid = wire->pid,
                                 .parent_pid = wire->parent_pid,
                                 .command = name_of(assembly, run)});
        }
        Process *process = &profile->processes.items[row];
        const int64_t duration =
            within(assembly_end_of(assembly, account) - origin) - process->start;
        process->duration = duration > process->duration ? duration : process->duration;
        process->cpu_time = within(process->cpu_time + within(account->cpu_time));
    }
    interner_free(&rows);
}
