#include "assemble/assembly.h"
#include "assemble/child_stacks.h"
#include "assemble/code_history.h"
#include "assemble/logical_parents.h"
#include "assemble/virtual_threads.h"
#include "base/interruption.h"
#include "base/memory.h"
#include "excerpts/bytecode.h"
#include "excerpts/machine_code.h"
#include "excerpts/source_excerpts.h"
#include "naming/runtime_list.h"
#include "naming/source_choice.h"
#include "naming/top_levels.h"
#include "naming/unread_runtimes.h"

static void describe_timers(Assembly *assembly) {
    static const struct {
        WireTimer bit;
        const char *name;
    } timers[] = {
        {WIRE_TIMER_PERF, "perf"}, {WIRE_TIMER_POSIX, "posix"}, {WIRE_TIMER_PTRACE, "ptrace"}};
    unsigned used = 0;
    INTERNER_EACH(id, &assembly->capture->processes.threads) {
        const WireThread *thread =
            &((RawThread *)interner_at(&assembly->capture->processes.threads, id))->wire;
        used |= thread->timer;
        if (thread->id && thread->timer == WIRE_TIMER_NONE && thread->origin != WIRE_BY_LIBRARY) {
            NAMING_WARN(&assembly->naming, "Some threads could get no timer, and were not "
                                           "sampled. `seam doctor` may say why.");
        }
    }
    Bytes names = {0};
    for (size_t i = 0; i < COUNT_OF(timers); i++) {
        if (used & timers[i].bit) {
            bytes_format(&names, "%s%s", names.count > 0 ? " and " : "", timers[i].name);
        }
    }
    assembly->profile->recording.timer = profile_add_string(assembly->profile, names.items);
    ARRAY_FREE(&names);
}

static void add_counts(Assembly *assembly) {
    Profile *profile = assembly->profile;
    assembly_add_counted_calls(assembly);
    if (assembly->options->period == 0 && profile->datasets.count > 1) {
        /* Nothing was sampled, so exact figures are what to show first. */
        ARRAY_FREE(&profile->datasets.items[0].entries);
        memmove(profile->datasets.items, profile->datasets.items + 1,
                --profile->datasets.count * sizeof(Dataset));
    }
}

static void warn_of_commands_only(Assembly *assembly) {
    const Execution *root =
        assembly->tree.executions.count > 0 ? assembly->tree.executions.items[0] : NULL;
    if (!root || !execution_has(root, SEAM_RUNS_COMMANDS) || root->script.kind || root->next) {
        return;
    }
    for (const SeamAdapter *const *adapter = assembly->options->adapters; *adapter; adapter++) {
        if ((*adapter)->language && (*adapter)->language->shells) {
            NAMING_WARN(
                &assembly->naming,
                "This shell does not show its functions and lines, so the profile has time per "
                "command only. For those, use a shell that Seam reads: %s.",
                (*adapter)->language->title);
        }
    }
}

/* Each step rewrites the stacks that the one before has left. */
static void rewrite_stacks(Assembly *assembly) {
    const Profile *profile = assembly->profile;
    const StringIds *command = &profile->recording.command;
    Naming *naming = &assembly->naming;
    source_choice_apply(naming);
    code_history_apply(assembly->capture, &naming->samples);
    logical_parents_apply(&naming->samples);
    process_tree_build(&assembly->tree, assembly->capture,
                       command->count > 0 ? profile_string(profile, command->items[0]) : NULL,
                       assembly->options->is_command_a_script);
    child_stacks_graft(&assembly->tree, naming);
}

static void add_datasets(Assembly *assembly) {
    assembly_add_cpu(assembly);
    if (assembly->options->waits) {
        assembly_add_wall(assembly);
    }
    assembly_add_tasks(assembly);
    assembly_add_processes(assembly);
    describe_timers(assembly);
    warn_of_commands_only(assembly);
    add_counts(assembly);
    if (assembly->capture->period.allocations.is_wanted) {
        assembly_add_allocations(assembly);
    }
    if (assembly->options->period > 0 && assembly->profile->threads.count > 1) {
        assembly_add_balances(assembly);
    }
    virtual_threads_add(assembly->profile);
}

static void add_warnings(Assembly *assembly) {
    const PeriodData *period = &assembly->capture->period;
    Naming *naming = &assembly->naming;
    Recording *recording = &assembly->profile->recording;
    recording->cut_samples = period->cut_samples;
    recording->broken_samples = period->broken_samples;
    /* The recorder and the command are of one build, so there an unknown kind is damage too. */
    if (period->damaged_lanes > 0 || (period->unknown_records > 0 && assembly->options->usage)) {
        NAMING_WARN(
            naming,
            "The program overwrote some of Seam's shared memory, and the samples there are lost.");
    }
    if (interruption_has_come()) {
        NAMING_WARN(naming, "Saving was interrupted, so the profile has only the native names that "
                            "had been found by then, and may lack machine code.");
    }
    file_warnings_write(&naming->file_warnings, &naming->warnings);
    INTERNER_EACH(id, &naming->warnings)
        ARRAY_PUSH(&recording->warnings,
                   naming_string(naming, interner_key(&naming->warnings, id)));
}

void assemble_profile(const Capture *capture, const AssembleOptions *options, Profile *profile) {
    ProfileBuilder builder = {.profile = profile};
    Assembly assembly = {.capture = capture,
                         .end = options->end ? options->end : INT64_MAX,
                         .options = options,
                         .profile = profile,
                         .summaries = INTERNER_OF(ThreadSummary)};
    Naming *naming = &assembly.naming;
    naming_init(naming, capture, assembly.end, &builder, options->adapters);
    rewrite_stacks(&assembly);
    naming_prepare(naming);
    layering_init(&assembly.layering, naming);
    add_datasets(&assembly);
    runtime_list_add(naming, &assembly.vms);
    bytecode_add(naming, options->with_source);
    if (options->with_source) {
        excerpts_add(naming, profile);
    }
    if (options->with_source && !interruption_has_come()) {
        machine_code_add(naming);
    }
    profile->recording.directory = profile_add_string(profile, capture->files->sources.directory);
    top_levels_name(profile, options->adapters);
    unread_runtimes_warn(profile, options->adapters);
    add_warnings(&assembly);
    layering_free(&assembly.layering);
    process_tree_free(&assembly.tree);
    interner_free(&assembly.summaries);
    ARRAY_FREE(&assembly.vms);
    naming_free(naming);
    builder_free(&builder);
}
