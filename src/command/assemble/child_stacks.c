#include "assemble/child_stacks.h"

#include "base/clock.h"

/*
 * Past this depth a chain of processes grows no more, so that each keeps room for its own frames.
 */
enum { DEEPEST_ORIGIN = 1500 };

static size_t depth_of(const Capture *capture, RawStackId stack) {
    size_t depth = 0;
    for (; stack; stack = capture_node(capture, stack)->parent) {
        depth++;
    }
    return depth;
}

/* The outermost script frame of a stack below `base`, without its line. Blank if there is none. */
static RawFrame find_script(const Capture *capture, RawStackId stack, RawStackId base) {
    RawFrame script = {0};
    for (; stack > base; stack = capture_node(capture, stack)->parent) {
        const RawFrame *frame = &capture_node(capture, stack)->frame;
        script = frame->kind == RAW_SCRIPT
                     ? (RawFrame){.kind = RAW_SCRIPT, .id = frame->id, .offset = SEAM_NO_OFFSET}
                     : script;
    }
    return script;
}

static const char *name_of(const Capture *capture, const RawFrame *script) {
    const RawFunction *function = interner_get(&capture->functions, &script->id, sizeof(WireId));
    return function && script->kind == RAW_SCRIPT ? function->definition.name : NULL;
}

static RawStackId push_command(Capture *capture, RawStackId parent, uint32_t name, bool is_shell) {
    return capture_push(capture, parent,
                        &(RawFrame){.kind = RAW_COMMAND, .id = name, .offset = is_shell});
}

static RawStackId find_origin(const Capture *capture, const Run *starter, WireId id) {
    const RawSample *origin = capture_stack(capture, id);
    const RawStackId stack = origin && origin->stack ? origin->stack : starter->home;
    return depth_of(capture, stack) <= DEEPEST_ORIGIN ? stack : starter->above;
}

static bool is_brief(const Run *run) {
    enum { LONGEST = 10 * MILLISECOND };
    int64_t time = 0;
    ARRAY_EACH(sample, &run->stacks)
        time += (*sample)->weight;
    return time < LONGEST && !run->has_children;
}

/* A script keeps its name when its "#!" line goes through `env`. */
static void take_over(const Capture *capture, Run *run) {
    Run *starter = run->starter;
    if (starter && starter->next == run && !run_is_forked(starter) && is_brief(starter) &&
        find_script(capture, run->origin, starter->base).kind != RAW_SCRIPT) {
        starter->passes_on = true;
        run->above = starter->above;
        run->name = starter->is_script ? starter->name : run->name;
        run->is_script = run->is_script || starter->is_script;
    }
}

/* The first program needs no frame, and nor does a script that has its command's name. */
static void place_program(Capture *capture, Run *run, const Run *root) {
    for (size_t i = 0; run->is_shell && !run->script.kind && i < run->stacks.count; i++) {
        run->script = find_script(capture, run->stacks.items[i]->stack, 0);
    }
    run->above = run->origin;
    take_over(capture, run);
    const char *script = name_of(capture, &run->script);
    const bool is_first = run->first == root && !run->above;
    const bool is_namesake =
        script && run->name && strcmp(script, interner_key(&capture->strings, run->name)) == 0;
    const bool has_frame = !is_namesake && (!is_first || (run->is_shell && !script));
    run->base = has_frame || run->is_shell
                    ? push_command(capture, run->above, has_frame ? run->name : 0, run->is_shell)
                    : run->above;
    run->home = run->script.kind ? capture_push(capture, run->base, &run->script) : run->base;
}

static void place(Capture *capture, Run *run, const Run *root) {
    const Run *starter = run->starter;
    run->origin = starter ? find_origin(capture, starter, run->origin_id) : 0;
    if (starter && run_is_forked(run)) {
        run->above = starter->above;
        run->base = starter->other_script.kind ? starter->home : starter->base;
        run->script = starter->other_script.kind ? starter->other_script : starter->script;
        run->home = run->origin;
    } else {
        place_program(capture, run, root);
    }
}

static RawStackId push_frames(Capture *capture, RawStackId stack, bool with_script,
                              bool with_native) {
    ARRAY_EACH(frame, &capture->frames) {
        if (frame->kind == RAW_SCRIPT || frame->kind == RAW_CUT ? with_script : with_native) {
            stack = capture_push(capture, stack, frame);
        }
    }
    return stack;
}

/* A shell's native frames say nothing of its script's, so they go below all of those. */
static RawStackId graft(Capture *capture, Run *run, RawStackId stack) {
    const RawFrame script = find_script(capture, stack, 0);
    capture_list_frames(capture, stack);
    if (!run->is_shell) {
        return push_frames(capture, run->base, true, true);
    }
    /* A subshell runs a script that has no "#!" itself, with no exec. */
    const bool is_other_script = run_is_forked(run) && script.kind && run->script.kind &&
                                 name_of(capture, &script) != name_of(capture, &run->script);
    run->other_script = is_other_script ? script : run->other_script;
    const RawStackId base = !script.kind || is_other_script ? run->home : run->base;
    return push_frames(capture, push_frames(capture, base, true, false), false, true);
}

static void graft_all(Capture *capture, Run *run) {
    Interner grafted = INTERNER_OF(RawStackId);
    ARRAY_EACH(sample, &run->stacks) {
        RawStackId *known = interner_put(&grafted, &(*sample)->stack, sizeof(RawStackId));
        *known = *known ? *known : graft(capture, run, (*sample)->stack);
        (*sample)->stack = *known;
    }
    interner_free(&grafted);
}

void family_graft(Family *family, Capture *capture) {
    ARRAY_EACH(each, &family->runs) {
        Run *run = *each;
        place(capture, run, family->runs.items[0]);
        if (run->base) {
            graft_all(capture, run);
        }
    }
    for (size_t i = family->runs.count; i-- > 0;) {
        Run *run = family->runs.items[i];
        const RawExec *exec = run->last_exec;
        run->beyond = run->next ? run->next->home
                      : exec    ? push_command(capture, find_origin(capture, run, exec->wire.stack),
                                               exec->name, false)
                                : run->home;
        /* A fork that does nothing but exec is a cost of the command. */
        run->home =
            run->passes_on || (run_is_forked(run) && !run->has_samples) ? run->beyond : run->home;
        for (size_t j = 0; run->passes_on && run->beyond && j < run->stacks.count; j++) {
            run->stacks.items[j]->stack = run->beyond;
        }
    }
}
