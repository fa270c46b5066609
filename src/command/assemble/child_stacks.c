#include "assemble/child_stacks.h"

#include "base/clock.h"

/*
 * Past this depth a chain of processes grows no more, so that each keeps room for its own frames.
 */
enum { DEEPEST_ORIGIN = 1500 };

static size_t depth_of(const Naming *naming, RawStackId stack) {
    size_t depth = 0;
    for (; stack; stack = samples_node(&naming->samples, stack)->parent) {
        depth++;
    }
    return depth;
}

/* The outermost script frame of a stack below `base`, without its line. Blank if there is none. */
static RawFrame find_script(const Naming *naming, RawStackId stack, RawStackId base) {
    RawFrame script = {0};
    for (; stack > base; stack = samples_node(&naming->samples, stack)->parent) {
        const RawFrame *frame = &samples_node(&naming->samples, stack)->frame;
        script = frame->kind == RAW_SCRIPT
                     ? (RawFrame){.kind = RAW_SCRIPT, .id = frame->id, .offset = SEAM_NO_OFFSET}
                     : script;
    }
    return script;
}

static const char *name_of(const Naming *naming, const RawFrame *script) {
    const RawFunction *function = interner_get(&naming->functions, &script->id, sizeof(WireId));
    return function && script->kind == RAW_SCRIPT ? function->definition.name : NULL;
}

static RawStackId push_command(Naming *naming, RawStackId parent, uint32_t name,
                               unsigned capabilities) {
    return samples_push(&naming->samples, parent,
                        &(RawFrame){.kind = RAW_COMMAND, .id = name, .offset = capabilities});
}

static RawStackId find_origin(const Naming *naming, const Execution *starter, WireId id) {
    const RawSample *origin = samples_find(&naming->samples, id);
    const RawStackId stack = origin && origin->stack ? origin->stack : starter->home;
    return depth_of(naming, stack) <= DEEPEST_ORIGIN ? stack : starter->above;
}

static bool is_brief(const Execution *execution) {
    enum { LONGEST = 10 * MILLISECOND };
    int64_t time = 0;
    ARRAY_EACH(sample, &execution->stacks)
        time += (*sample)->weight;
    return time < LONGEST && !execution->has_children;
}

/* A script keeps its name when its "#!" line goes through `env`. */
static void take_over(const Naming *naming, Execution *execution) {
    Execution *starter = execution->starter;
    if (starter && starter->next == execution && !execution_is_forked(starter) &&
        is_brief(starter) &&
        find_script(naming, execution->origin, starter->base).kind != RAW_SCRIPT) {
        starter->passes_on = true;
        execution->above = starter->above;
        execution->name = starter->is_script ? starter->name : execution->name;
        execution->is_script = execution->is_script || starter->is_script;
    }
}

/* The first program needs no frame, and nor does a script that has its command's name. */
static void place_program(Naming *naming, Execution *execution, const Execution *root) {
    for (size_t i = 0; execution_has(execution, SEAM_SCRIPT_FRAMES_ONLY) &&
                       !execution->script.kind && i < execution->stacks.count;
         i++) {
        execution->script = find_script(naming, execution->stacks.items[i]->stack, 0);
    }
    execution->above = execution->origin;
    take_over(naming, execution);
    const char *script = name_of(naming, &execution->script);
    const bool is_first = execution->first == root && !execution->above;
    const bool is_namesake =
        script && execution->name &&
        strcmp(script, interner_key(naming->program_names, execution->name)) == 0;
    const bool has_frame =
        !is_namesake &&
        (!is_first || (execution_has(execution, SEAM_SCRIPT_FRAMES_ONLY) && !script));
    execution->base = has_frame || execution_has(execution, SEAM_SCRIPT_FRAMES_ONLY)
                          ? push_command(naming, execution->above, has_frame ? execution->name : 0,
                                         execution->capabilities & SEAM_SCRIPT_FRAMES_ONLY)
                          : execution->above;
    execution->home = execution->script.kind
                          ? samples_push(&naming->samples, execution->base, &execution->script)
                          : execution->base;
}

static void place(Naming *naming, Execution *execution, const Execution *root) {
    if (naming->capture->is_dump) {
        place_program(naming, execution, execution->first);
        return;
    }
    const Execution *starter = execution->starter;
    execution->origin = starter ? find_origin(naming, starter, execution->origin_id) : 0;
    if (starter && execution_is_forked(execution)) {
        execution->above = starter->above;
        execution->base = starter->other_script.kind ? starter->home : starter->base;
        execution->script = starter->other_script.kind ? starter->other_script : starter->script;
        execution->home = execution->origin;
    } else {
        place_program(naming, execution, root);
    }
}

static RawStackId push_frames(Naming *naming, RawStackId stack, bool with_script,
                              bool with_native) {
    ARRAY_EACH(frame, &naming->samples.frames) {
        if (frame->kind == RAW_SCRIPT || frame->kind == RAW_CUT ? with_script : with_native) {
            stack = samples_push(&naming->samples, stack, frame);
        }
    }
    return stack;
}

/* A shell's native frames say nothing of its script's, so they go below all of those. */
static RawStackId graft(Naming *naming, Execution *execution, RawStackId stack) {
    const RawFrame script = find_script(naming, stack, 0);
    samples_list_frames(&naming->samples, &naming->samples, stack);
    if (!execution_has(execution, SEAM_SCRIPT_FRAMES_ONLY)) {
        return push_frames(naming, execution->base, true, true);
    }
    /* A subshell runs a script that has no "#!" itself, with no exec. */
    const bool is_other_script = execution_is_forked(execution) && script.kind &&
                                 execution->script.kind &&
                                 !naming_is_same_function(naming, &script, &execution->script);
    execution->other_script = is_other_script ? script : execution->other_script;
    const RawStackId base = !script.kind || is_other_script ? execution->home : execution->base;
    return push_frames(naming, push_frames(naming, base, true, false), false, true);
}

static void graft_all(Naming *naming, Execution *execution) {
    Interner grafted = INTERNER_OF(RawStackId);
    ARRAY_EACH(sample, &execution->stacks) {
        RawStackId *known = interner_put(&grafted, &(*sample)->stack, sizeof(RawStackId));
        *known = *known ? *known : graft(naming, execution, (*sample)->stack);
        (*sample)->stack = *known;
    }
    interner_free(&grafted);
}

static void list_stacks(const ProcessTree *tree, Naming *naming) {
    ARRAY_EACH(sample, &naming->samples.all) {
        Execution *execution = process_tree_execution_of(tree, naming->capture, sample->thread);
        if (execution) {
            ARRAY_PUSH(&execution->stacks, sample);
            execution->has_samples = execution->has_samples || !sample->id;
        }
    }
}

void child_stacks_graft(ProcessTree *tree, Naming *naming) {
    naming->program_names = &tree->names;
    list_stacks(tree, naming);
    ARRAY_EACH(each, &tree->executions) {
        Execution *execution = *each;
        place(naming, execution, tree->executions.items[0]);
        if (execution->base) {
            graft_all(naming, execution);
        }
    }
    for (size_t i = tree->executions.count; i-- > 0;) {
        Execution *execution = tree->executions.items[i];
        const RawExec *exec = execution->last_exec;
        execution->beyond =
            execution->next ? execution->next->home
            : exec          ? push_command(naming, find_origin(naming, execution, exec->wire.stack),
                                           process_tree_name(tree, exec->program), 0)
                            : execution->home;
        /* A fork that does nothing but exec is a cost of the command. */
        execution->home =
            execution->passes_on || (execution_is_forked(execution) && !execution->has_samples)
                ? execution->beyond
                : execution->home;
        for (size_t j = 0; execution->passes_on && execution->beyond && j < execution->stacks.count;
             j++) {
            execution->stacks.items[j]->stack = execution->beyond;
        }
    }
}
