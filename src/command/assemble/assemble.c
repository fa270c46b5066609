#include "assemble/assembly.h"
#include "assemble/child_stacks.h"
#include "assemble/code_history.h"
#include "assemble/counted_calls.h"
#include "base/memory.h"
#include "naming/listings.h"
#include "naming/machine_code.h"
#include "naming/source_choice.h"
#include "naming/source_excerpts.h"

static void describe_timers(Assembly *assembly) {
    static const char *const names[] = {NULL, "perf", "posix", "perf and posix"};
    _Static_assert(WIRE_TIMER_PERF == 1 && WIRE_TIMER_POSIX == 2, "the timers are used as bits");
    unsigned used = 0;
    INTERNER_EACH(id, &assembly->capture->threads) {
        const WireThread *thread =
            &((RawThread *)interner_at(&assembly->capture->threads, id))->wire;
        used |= thread->timer;
        if (thread->id && thread->timer == WIRE_TIMER_NONE && thread->origin != WIRE_BY_LIBRARY) {
            CAPTURE_WARN(assembly->capture, "Some threads could get no timer, and were not "
                                            "sampled. `seam doctor` may say why.");
        }
    }
    assembly->profile->recording.timer =
        profile_add_string(assembly->profile, names[used % COUNT_OF(names)]);
}

static void add_exact(Assembly *assembly) {
    Profile *profile = assembly->profile;
    ARRAY_EACH(node, &assembly->capture->tree_nodes)
        node->thread = assembly_thread(assembly, node->thread)->id;
    ARRAY_EACH(moment, &assembly->capture->measures.moments)
        moment->wire.thread =
            moment->wire.thread ? assembly_thread(assembly, moment->wire.thread)->id : 0;
    exact_add(&assembly->naming, assembly->options->tick_length);
    measure_log_write(&assembly->capture->measures, assembly->options->start, profile);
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
            CAPTURE_WARN(
                assembly->capture,
                "This shell does not show its functions and lines, so the profile has time per "
                "command only. For those, use a shell that Seam reads: %s.",
                (*adapter)->language->title);
        }
    }
}

void assemble_profile(Capture *capture, const AssembleOptions *options, Profile *profile) {
    ProfileBuilder builder = {.profile = profile};
    Assembly assembly = {.capture = capture,
                         .options = options,
                         .profile = profile,
                         .summaries = INTERNER_OF(ThreadSummary)};
    source_choice_apply(capture, options->adapters);
    code_history_apply(capture);
    process_tree_build(&assembly.tree, capture,
                       profile->recording.command.count > 0
                           ? profile_string(profile, profile->recording.command.items[0])
                           : NULL);
    child_stacks_graft(&assembly.tree, capture);
    images_finish(&capture->images);
    naming_init(&assembly.naming, capture, &builder, options->adapters);
    layering_init(&assembly.layering, &assembly.naming);
    assembly_add_cpu(&assembly);
    if (options->waits) {
        assembly_add_wall(&assembly);
    }
    assembly_add_processes(&assembly);
    describe_timers(&assembly);
    warn_of_commands_only(&assembly);
    add_exact(&assembly);
    if (capture->allocations.is_wanted) {
        assembly_add_allocations(&assembly);
    }
    if (options->period > 0 && profile->threads.count > 1) {
        assembly_add_balances(&assembly);
    }
    listings_add(&assembly.naming, options->with_source);
    if (options->with_source) {
        excerpts_add(capture, profile);
        machine_code_add(&assembly.naming);
    }

    profile->recording.cut_samples = capture->cut_samples;
    profile->recording.broken_samples = capture->broken_samples;
    if (capture->damaged_lanes > 0) {
        CAPTURE_WARN(
            capture,
            "The program overwrote some of Seam's shared memory, and the samples there are lost.");
    }
    file_warnings_write(&assembly.naming.file_warnings, &capture->warnings);
    INTERNER_EACH(id, &capture->warnings)
        ARRAY_PUSH(&profile->recording.warnings,
                   profile_add_string(profile, interner_key(&capture->warnings, id)));
    layering_free(&assembly.layering);
    process_tree_free(&assembly.tree);
    interner_free(&assembly.summaries);
    naming_free(&assembly.naming);
    builder_free(&builder);
}
