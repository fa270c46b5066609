#include "formats/xtrace/costs.h"

#include "base/clock.h"
#include "formats/xtrace/command.h"

enum {
    LONGEST_NAME = 60,
    LONGEST_CHARACTER = 4,
    LONGEST_SOURCE = 200,
    /* A stack's times join if they are nearer than this part of the time since the start. */
    TIMELINE_STEPS = 256,
};

/* A command that has been a frame. Loops run it from the same place many times. */
typedef struct CommandFrame {
    FunctionId function;
    StackId last_caller;
    StackId last_stack;
} CommandFrame;

static Dataset begin_dataset(Profile *profile, const char *metric, const char *unit) {
    return (Dataset){.metric = profile_add_string(profile, metric),
                     .unit = profile_add_string(profile, unit)};
}

XtraceCosts xtrace_costs_begin(Import *import) {
    return (XtraceCosts){.import = import,
                         .thread = import_only_thread(import),
                         .wall = begin_dataset(import->profile, "wall", "nanoseconds"),
                         .texts = INTERNER_OF(CommandFrame)};
}

XtraceCost *xtrace_cost_of(XtraceCosts *costs, StackId stack) {
    return ARRAY_AT(&costs->stacks, stack);
}

/* It never splits a UTF-8 character. */
static Span shorten(Span text, size_t size) {
    const char *end = span_size(text) > size ? text.start + size : text.end;
    while (end < text.end && end > text.start && (*end & 0xc0) == 0x80) {
        end--;
    }
    return (Span){text.start, end};
}

static StringId add_shortened(Import *import, Span text, size_t size) {
    const Span kept = shorten(text, size);
    if (kept.end == text.end) {
        return import_string(import, text);
    }
    const char *marked =
        interner_format(&import->profile->strings, "%.*s...", (int)span_size(kept), kept.start);
    return profile_add_string(import->profile, marked);
}

/* NULL if it is new, and there are `limit` already. */
static CommandFrame *frame_named(XtraceCosts *costs, Span name, size_t limit) {
    /* One more character than is shown, to know that there was more. */
    const Span key = shorten(name, LONGEST_NAME + LONGEST_CHARACTER);
    CommandFrame *frame = interner_count(&costs->texts) < limit
                              ? interner_put(&costs->texts, key.start, span_size(key))
                              : interner_get(&costs->texts, key.start, span_size(key));
    if (frame && !frame->function) {
        frame->function = import_function(
            costs->import, (Function){.name = add_shortened(costs->import, key, LONGEST_NAME),
                                      .layer = SEAM_LAYER_SCRIPT});
    }
    return frame;
}

StackId xtrace_costs_push_command(XtraceCosts *costs, StackId stack, Span command) {
    const Span assigned = xtrace_command_assigns(command);
    CommandFrame *frame = NULL;
    if (span_is_empty(assigned)) {
        frame = frame_named(costs, span_trim(command), XTRACE_MAX_TEXTS);
    }
    if (!frame) {
        const Span name = span_is_empty(assigned) ? xtrace_command_name(command) : assigned;
        frame = frame_named(costs, name, 2 * (size_t)XTRACE_MAX_TEXTS);
    }
    frame = frame ? frame : frame_named(costs, span_of("(other commands)"), SIZE_MAX);
    if (frame->last_caller != stack) {
        const Location location = import_location(costs->import, frame->function, 0);
        frame->last_caller = stack;
        frame->last_stack = builder_push(&costs->import->builder, stack, &location);
    }
    return frame->last_stack;
}

void xtrace_costs_add_time(XtraceCosts *costs, StackId stack, int64_t start, int64_t duration) {
    XtraceCost *cost = xtrace_cost_of(costs, stack);
    Entry *last = cost->entry ? &costs->wall.entries.items[cost->entry - 1] : NULL;
    if (last && start - last->time < MILLISECOND + start / TIMELINE_STEPS) {
        last->value += duration;
    } else if (duration > 0) {
        ARRAY_PUSH(
            &costs->wall.entries,
            (Entry){.time = start, .value = duration, .thread = costs->thread, .stack = stack});
        cost->entry = costs->wall.entries.count;
    }
}

void xtrace_costs_offer_text(XtraceCosts *costs, StackId line, Span command, int64_t duration) {
    XtraceCost *cost = xtrace_cost_of(costs, line);
    if (duration > cost->longest || !cost->longest_command.start) {
        cost->longest = duration;
        cost->longest_command = command;
    }
}

static void add_source(const XtraceCosts *costs) {
    Profile *profile = costs->import->profile;
    Interner lines = INTERNER_OF(const XtraceCost *);
    for (StackId stack = 1; stack < costs->stacks.count; stack++) {
        const XtraceCost *cost = &costs->stacks.items[stack];
        const Location *leaf = profile_leaf(profile, stack);
        if (leaf->line && cost->longest_command.start) {
            const XtraceCost **slowest = interner_put(
                &lines, &(SourceLine){.file = leaf->file, .line = leaf->line}, sizeof(SourceLine));
            *slowest = *slowest && (*slowest)->longest >= cost->longest ? *slowest : cost;
        }
    }
    INTERNER_EACH(id, &lines) {
        SourceLine line = *(const SourceLine *)interner_key(&lines, id);
        const XtraceCost *const *slowest = interner_at(&lines, id);
        line.text =
            add_shortened(costs->import, span_trim((*slowest)->longest_command), LONGEST_SOURCE);
        ARRAY_PUSH(&profile->source, line);
    }
    ARRAY_SORT(&profile->source, source_line_compare, NULL);
    interner_free(&lines);
}

static void add_count(const XtraceCosts *costs, Dataset *dataset, StackId stack, int64_t count) {
    if (count > 0) {
        ARRAY_PUSH(&dataset->entries,
                   (Entry){.value = count, .thread = costs->thread, .stack = stack});
    }
}

void xtrace_costs_finish(XtraceCosts *costs) {
    Profile *profile = costs->import->profile;
    Dataset calls = begin_dataset(profile, "calls", "count");
    Dataset commands = begin_dataset(profile, "commands", "count");
    for (StackId stack = 1; stack < costs->stacks.count; stack++) {
        add_count(costs, &calls, stack, costs->stacks.items[stack].calls);
        add_count(costs, &commands, stack, costs->stacks.items[stack].commands);
    }
    ARRAY_PUSH(&profile->datasets, costs->wall);
    ARRAY_PUSH(&profile->datasets, calls);
    ARRAY_PUSH(&profile->datasets, commands);
    add_source(costs);
    ARRAY_FREE(&costs->stacks);
    interner_free(&costs->texts);
}
