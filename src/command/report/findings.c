#include "report/findings.h"

#include "analysis/clocks.h"
#include "analysis/command_costs.h"
#include "analysis/imports.h"
#include "analysis/mine.h"
#include "base/clock.h"
#include "base/memory.h"
#include "model/numbers.h"
#include "report/command_lines.h"
#include "report/finder.h"

/* With fewer samples, a finding could as well be chance. */
enum { FEWEST_SAMPLES = 20 };

static const struct {
    SeamLayer layer;
    double least_share;
    const char *subject;
    const char *verb;
    const char *otherwise; /* the options that show more, if no one line is to blame */
} notable_layers[] = {
    {SEAM_LAYER_GC, 0.1, "The garbage collector", "sets off", "--view vm"},
    {SEAM_LAYER_COMPILER, 0.2, "Compiling", "sets off", "--view vm"},
    {SEAM_LAYER_KERNEL, 0.25, "The kernel, in system calls and page faults,", "causes",
     "--layer kernel --view flat"},
    {SEAM_LAYER_WAIT, 0.3, "Waiting", "has", "--layer wait --view tree"},
};

/* The VM's helper threads count here, since they collect and compile. */
static void find_layer(Finder *finder, size_t row, const int64_t helpers[LAYER_COUNT]) {
    const Profile *profile = finder->whole->profile;
    const SeamLayer layer = notable_layers[row].layer;
    const bool has_helpers = layer == SEAM_LAYER_GC || layer == SEAM_LAYER_COMPILER;
    int64_t whole = finder->working->total.value;
    for (SeamLayer each = 0; has_helpers && each < SEAM_LAYER_WAIT; each++) {
        whole += helpers[each];
    }
    const int64_t own = finder->working->layers[layer].value;
    const int64_t total = own + (has_helpers ? helpers[layer] : 0);
    const double share = fraction_of(total, whole);
    const bool is_usual = layer == SEAM_LAYER_WAIT && strcmp(finder->whole->metric, "task") == 0;
    if (share < notable_layers[row].least_share || is_usual) {
        return;
    }
    bool *stacks = memory_allocate(profile->stacks.count, sizeof *stacks);
    for (StackId id = 1; id < profile->stacks.count; id++) {
        stacks[id] = profile_leaf(profile, id)->layer == layer;
    }
    const char *line = finder_blame(finder, stacks, total, notable_layers[row].verb, "that");
    const bool is_on_helpers = own < total / 2;
    OWNED_STRING by_line = memory_format("--layer %s --view mine", layer_name(layer));
    finder_add(finder, is_on_helpers ? share / 2 : share,
               memory_format("%s takes %s%s.%s", notable_layers[row].subject,
                             finder_percent(finder, share),
                             is_on_helpers ? " of all threads' time, mostly on the VM's helpers"
                             : total > own ? " of all threads' time"
                                           : "",
                             line),
               finder_command(finder, "report", line[0] ? by_line : notable_layers[row].otherwise));
    free(stacks);
}

static void find_layers(Finder *finder) {
    const Selection *whole = finder->whole;
    int64_t helpers[LAYER_COUNT] = {0};
    ARRAY_EACH(entry, &whole->dataset->entries) {
        if (finder->workload->roles[entry->thread] == THREAD_HELPER) {
            helpers[profile_leaf(whole->profile, entry->stack)->layer] +=
                selection_value(whole, entry);
        }
    }
    for (size_t row = 0; row < COUNT_OF(notable_layers); row++) {
        find_layer(finder, row, helpers);
    }
}

/* A CPU profile has nothing of the time that the program spent blocked. */
static void find_unseen_waits(Finder *finder) {
    const Profile *profile = finder->whole->profile;
    const int64_t elapsed = profile->recording.duration;
    const int64_t running = MAX(finder->whole->unfiltered.value, profile->recording.cpu_time);
    /* On a busy machine, the rest of the time may have gone to other programs. */
    const double ready = (double)running * (1 + (double)profile->recording.queue_ratio / 1000);
    if (profile->recording.origin || strcmp(finder->whole->metric, "cpu") != 0 ||
        elapsed < 100 * MILLISECOND || ready > (double)elapsed / 2) {
        return;
    }
    OWNED_STRING ran = running > 0
                           ? memory_format("it ran for %s of its %s", number_time(running).text,
                                           number_time(elapsed).text)
                           : memory_format("it did not run in these %s", number_time(elapsed).text);
    finder_add(
        finder, 2 - fraction_of(running, elapsed) / 2,
        memory_format("The program mostly waited: %s. Only the wall clock shows where.", ran),
        finder_wall_command(finder));
}

static void find_imports(Finder *finder) {
    enum { LEAST_PART_OF_DEAREST = 4 };
    const double least_share = 0.2;
    Imports imports = imports_compute(finder->working);
    const double share = finder_share(finder, imports.total);
    if (share >= least_share) {
        const bool stands_out = imports.dearest_total > imports.total / LEAST_PART_OF_DEAREST;
        /* That may well be the program itself, and its dearest line then says more. */
        const bool is_own = imports.dearest_total > imports.total / 2 &&
                            selection_unit(finder->working, imports.dearest)->is_mine;
        const Span module = imports_module_of(finder->working, imports.dearest);
        OWNED_STRING dearest =
            memory_format(is_own ? " Running the top level of your %.*s takes %s."
                                 : " The dearest is %.*s, with %s.",
                          (int)span_size(module), module.start,
                          finder_percent(finder, finder_share(finder, imports.dearest_total)));
        const char *line = is_own ? ""
                                  : finder_blame(finder, imports.is_import, imports.total, "has",
                                                 imports.dearest ? "the imports" : "that");
        finder_add(
            finder, is_own ? share / 2 : share,
            memory_format("%s %s.%s%s", imports.dearest ? "Imports take" : "Loading code takes",
                          finder_percent(finder, share), stands_out ? dearest : "", line),
            stands_out
                ? finder_command_on(finder, "report", "--view tree --function ", imports.dearest)
            : imports.dearest
                ? finder_command(finder, "report", "--view tree")
                : finder_command_on(finder, "report", "--view mine --focus ", imports.loader));
    }
    free(imports.is_import);
}

/* " by itself", ", over several calls" or ", mostly in sorted". The caller frees it. */
static char *say_where(Finder *finder, Destination to) {
    if (!to.callee && !to.package) {
        return memory_format("%s", to.is_spread ? ", over several calls" : " by itself");
    }
    return memory_format(", mostly in %s",
                         finder_keep_name(finder, mine_describe_destination(finder->working, to)));
}

/*
 * It comes after the findings that may have explained most of the line's cost already. It outweighs
 * others of its share, since a line is what the user can change.
 */
static void find_dearest_line(Finder *finder) {
    const double least_share = 0.1;
    const double weight = 1.5;
    const Selection *working = finder->working;
    Mine mine = mine_compute(working, NULL);
    const MineLine *line = mine.lines.count > 0 ? mine.lines.items : &(MineLine){0};
    const int64_t *explained = interner_get(&finder->named_lines, &line->key, sizeof line->key);
    const double share = finder_share(finder, line->own.value);
    if (share >= least_share && !(explained && *explained > line->own.value / 2)) {
        const bool is_itself = destination_is_itself(line->mostly_in);
        const char *place = finder_keep_name(finder, mine_describe_line(working, &line->key));
        const char *function = finder_keep_name(
            finder, memory_format("%s", selection_label(working, line->key.function)->short_name));
        const bool has_line = line->key.file && line->key.line;
        /* A script's top level may have the name of its file. */
        const bool adds_function =
            has_line && strcmp(function, working->labels.files[line->key.file]) != 0;
        OWNED_STRING where = say_where(finder, line->mostly_in);
        finder_add(finder, weight * share,
                   memory_format("%s%s%s%s %s %s%s.", place, adds_function ? ", in " : "",
                                 adds_function ? function : "", adds_function ? "," : "",
                                 unit_is_time(working->unit) ? "takes" : "has",
                                 finder_percent(finder, share), where),
                   finder_command_on(finder, is_itself && has_line ? "annotate" : "report",
                                     !is_itself ? "--view tree --function "
                                     : has_line ? ""
                                                : "--view callers --function ",
                                     line->key.function));
        finder->named_function = is_itself ? line->key.function : line->mostly_in.callee;
    }
    ARRAY_FREE(&mine.lines);
}

/* Neither the hot path nor the user's lines show a function that many places call. */
static void find_dearest_function(Finder *finder) {
    const double least_share = 0.15;
    const Selection *working = finder->working;
    const Profile *profile = working->profile;
    TopFunctions top = flat_compute_top(working, SORT_SELF, 1);
    const FunctionCost *cost = top.functions.count > 0 ? top.functions.items : &(FunctionCost){0};
    const Function *function = &profile->functions.items[cost->function];
    const double share = finder_share(finder, cost->self.value);
    if (share >= least_share && (function->file || function->module) &&
        cost->function != finder->named_function) {
        bool *stacks = memory_allocate(profile->stacks.count, sizeof *stacks);
        for (StackId id = 1; id < profile->stacks.count; id++) {
            stacks[id] = selection_shows_leaf(working, id)
                             ? profile_leaf(profile, id)->function == cost->function
                             : stacks[profile->stacks.items[id].parent];
        }
        Mine mine = mine_compute(working, stacks);
        if (mine.lines.count > 1 && mine.lines.items->own.value < cost->self.value / 2) {
            const bool is_mine = selection_unit(working, cost->function)->is_mine;
            const char *name = finder_keep_name(
                finder,
                is_mine || function->address
                    ? memory_format("%s", selection_label(working, cost->function)->short_name)
                    : mine_describe_destination(working, (Destination){.callee = cost->function}));
            const bool has_listing = is_mine && function->line;
            finder_add(finder, share / 2,
                       memory_format("%s %s %s by itself, over several lines or callers.", name,
                                     unit_is_time(working->unit) ? "takes" : "has",
                                     finder_percent(finder, share)),
                       finder_command_on(finder, has_listing ? "annotate" : "report",
                                         has_listing ? "" : "--view callers --function ",
                                         cost->function));
        }
        ARRAY_FREE(&mine.lines);
        free(stacks);
    }
    ARRAY_FREE(&top.functions);
}

/* The command that has most of the CPU time, if it runs more than once. */
static void find_commands(Finder *finder) {
    enum { WIDEST_LINE = 60 };
    const double least_share = 0.25;
    const Profile *profile = finder->whole->profile;
    CommandCosts costs = command_costs_compute(profile, SORT_SELF);
    const CommandCost *top = costs.count > 0 ? costs.items : &(CommandCost){0};
    const double share = fraction_of(top->cpu, command_costs_sum(&costs, 0).cpu);
    if (top->runs > 1 && share >= least_share && top->is_other_program) {
        CommandLines lines = command_lines_index(profile);
        OWNED_STRING line = command_lines_shorten(&lines, top->dearest, WIDEST_LINE);
        const bool stands_out =
            top->dearest->arguments && top->dearest->cpu_time / 3 > top->cpu / top->runs / 2;
        OWNED_STRING dearest = memory_format(" Its dearest run takes %s: %s",
                                             number_time(top->dearest->cpu_time).text, line);
        finder_add(finder, share,
                   memory_format("%s runs %s times, and takes %s of the CPU time.%s", top->name,
                                 number_count(top->runs).text, finder_percent(finder, share),
                                 stands_out ? dearest : ""),
                   finder_command(finder, "report",
                                  stands_out ? "--view processes --details --sort self"
                                             : "--view processes"));
        command_lines_free(&lines);
    }
    ARRAY_FREE(&costs);
}

static int compare_findings(const void *left, const void *right, void *context) {
    (void)context;
    return COMPARE(((const Finding *)right)->weight, ((const Finding *)left)->weight);
}

static void free_finding(const Finding *finding) {
    free(finding->text);
    free(finding->command);
}

static void find_in_stacks(Finder *finder) {
    const Selection *working = finder->working;
    if (unit_is_time(working->unit) && !working->filter.layers) {
        find_layers(finder);
    }
    find_imports(finder);
    find_dearest_line(finder);
    find_dearest_function(finder);
    if (unit_is_time(working->unit) && filter_spans_metrics(&working->filter) &&
        !working->filter.thread) {
        find_commands(finder);
    }
}

static Findings find_all(const Workload *workload, const char *path) {
    const Cost *total = &workload->working.total;
    Finder finder = {.whole = workload->whole,
                     .working = &workload->working,
                     .workload = workload,
                     .path = path,
                     .named_lines = INTERNER_OF(int64_t)};
    find_unseen_waits(&finder);
    /* Exact figures have no samples, and the commands cannot list functions twice. */
    const bool is_exact = workload->whole->dataset != clocks_sampled(workload->whole->profile) &&
                          strcmp(workload->whole->metric, "cpu") != 0 && total->samples == 0;
    if (total->value > 0 && (is_exact || total->samples >= FEWEST_SAMPLES) &&
        workload->whole->dataset->shape == SHAPE_STACKS && !workload->whole->is_listed) {
        find_in_stacks(&finder);
    }
    ARRAY_SORT(&finder.findings, compare_findings, NULL);
    for (; finder.findings.count > MOST_FINDINGS; finder.findings.count--) {
        free_finding(ARRAY_LAST(&finder.findings));
    }
    interner_free(&finder.strings);
    interner_free(&finder.named_lines);
    return finder.findings;
}

Findings findings_compute(const Workload *workload, const char *path) {
    Selection tasks;
    if (!workload_derive_tasks(workload, &tasks)) {
        return find_all(workload, path);
    }
    Workload of_tasks;
    workload_init(&of_tasks, &tasks);
    const Findings findings = find_all(&of_tasks, path);
    workload_free(&of_tasks);
    selection_free_derived(&tasks);
    return findings;
}

void findings_free(Findings *findings) {
    ARRAY_EACH(finding, findings)
        free_finding(finding);
    ARRAY_FREE(findings);
}
