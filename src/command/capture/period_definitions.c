/*
 * A process defines a thing once, and may use it at any time, so it lasts as long as the process.
 */
#include "base/memory.h"
#include "capture/period.h"

/* Ids rise with time, so a function that is older than a forked process is an ancestor's. */
static void note_use(Capture *capture, WireId id, const RawProcess *user) {
    RawFunction *function = interner_get(&capture->functions, &id, sizeof id);
    while (user && user->wire.id > id) {
        user = interner_get(&capture->processes, &user->wire.forked_from, sizeof(WireId));
    }
    if (function && user) {
        function->owner = user->wire.id;
    }
}

void period_find_owners(Capture *capture) {
    bool *is_seen = memory_allocate(interner_count(&capture->stacks) + 1, sizeof *is_seen);
    ARRAY_EACH(sample, &capture->samples) {
        for (RawStackId id = sample->stack; id && !is_seen[id];
             id = capture_node(capture, id)->parent) {
            const RawFrame *frame = &capture_node(capture, id)->frame;
            is_seen[id] = true;
            if (frame->kind == RAW_SCRIPT) {
                note_use(capture, frame->id, capture_process_of(capture, sample->thread));
            }
        }
    }
    free(is_seen);
    ARRAY_EACH(raw, &capture->tree_nodes)
        note_use(capture, raw->node.function, capture_process_of(capture, raw->thread));
    INTERNER_EACH(index, &capture->processes) {
        const RawProcess *process = interner_at(&capture->processes, index);
        ARRAY_EACH(event, &process->code_events) {
            if (event->code) {
                note_use(capture, code_log_at(&capture->code, event->code)->function, process);
            }
        }
    }
}

typedef ARRAY(int64_t) Times;

/* `loads` has the loads since the last time that matters, by where their code is now. */
static void merge_event(Interner *loads, CodeEvent *event) {
    CodeEvent **load = event->code ? NULL : interner_get(loads, &event->from, sizeof event->from);
    if (load && *load) {
        event->code = event->to ? (*load)->code : 0;
        event->from = 0;
        **load = (CodeEvent){0};
        *load = NULL;
    }
    if (event->to) {
        CodeEvent **occupancy = interner_put(loads, &event->to, sizeof event->to);
        if (*occupancy) {
            **occupancy = (CodeEvent){0};
        }
        *occupancy = event->code ? event : NULL;
    }
}

static int compare_times(const void *left, const void *right, void *context) {
    (void)context;
    return COMPARE(*(const int64_t *)left, *(const int64_t *)right);
}

/* Before `until`, it drops the code that both came and went between two of the `times`. */
static void shorten_history(CodeEvents *events, Times *times, int64_t until) {
    Interner loads = INTERNER_OF(CodeEvent *);
    size_t passed = 0;
    ARRAY_SORT(times, compare_times, NULL);
    ARRAY_SORT(events, code_event_compare, NULL);
    for (size_t i = 0; i < events->count && events->items[i].time < until; i++) {
        for (; passed < times->count && times->items[passed] < events->items[i].time; passed++) {
            interner_free(&loads);
        }
        merge_event(&loads, &events->items[i]);
    }
    ARRAY_KEEP_IF(event, events, event->from || event->to);
    interner_free(&loads);
}

/* A stack that is kept, as a fork's is, needs its process's code as it was at that time. */
static Interner list_needed_times(const Capture *capture) {
    Interner needed = INTERNER_OF(Times);
    ARRAY_EACH(sample, &capture->samples) {
        const RawProcess *process = capture_process_of(capture, sample->thread);
        if (process) {
            Times *times = interner_put(&needed, &process->wire.id, sizeof(WireId));
            ARRAY_PUSH(times, sample->time);
        }
    }
    return needed;
}

static void forget_code(Capture *capture, const Ended *ended) {
    Interner needed = list_needed_times(capture);
    CodeLog old = capture->code;
    capture->code = (CodeLog){.files = old.files};
    INTERNER_EACH(index, &capture->processes) {
        RawProcess *process = interner_at(&capture->processes, index);
        Times *times = interner_put(&needed, &process->wire.id, sizeof(WireId));
        shorten_history(&process->code_events, times, ended->start);
        ARRAY_FREE(times);
        ARRAY_EACH(event, &process->code_events) {
            event->order = event - process->code_events.items;
            if (event->code) {
                ARRAY_PUSH(&capture->code.codes, *code_log_at(&old, event->code));
                event->code = capture->code.codes.count;
            }
        }
    }
    ARRAY_FREE(&old.codes);
    interner_free(&needed);
}

static void forget_functions(Capture *capture) {
    Interner kept = {0};
    /* A function's loads can come a moment before the function. */
    INTERNER_EACH(index, &capture->sources.origins) {
        if (!ids_have(&capture->functions, ids_at(&capture->sources.origins, index))) {
            ids_add(&kept, ids_at(&capture->sources.origins, index));
        }
    }
    INTERNER_EACH(index, &capture->functions) {
        const RawFunction *function = interner_at(&capture->functions, index);
        if (!function->owner || ids_have(&capture->processes, function->owner)) {
            ids_add(&kept, function->wire.id);
        }
    }
    period_keep_rows(&capture->functions, &kept);
    period_keep_rows(&capture->sources.origins, &kept);
    ARRAY_KEEP_IF(raw, &capture->instructions, ids_have(&kept, raw->wire.function));
    interner_free(&kept);
}

static void forget_modules(Capture *capture, const Ended *ended) {
    Interner kept = {0};
    INTERNER_EACH(index, &capture->modules) {
        const RawModule *module = interner_at(&capture->modules, index);
        const WireId id = ids_at(&capture->modules, index);
        if (id > ended->last_earlier_id ||
            interner_find(&capture->processes_by_pid, &module->pid, sizeof module->pid)) {
            ids_add(&kept, id);
            module->image->is_in_use = true;
        }
    }
    period_keep_rows(&capture->modules, &kept);
    ARRAY_KEEP_IF(mark, &capture->marks, ids_have(&kept, mark->module));
    ARRAY_KEEP_IF(symbol, &capture->symbols, ids_have(&kept, symbol->wire.module));
    ARRAY_KEEP_IF(runtime, &capture->runtimes,
                  ids_have(&capture->processes, runtime->wire.process));
    images_forget(&capture->images);
    interner_free(&kept);
}

static void forget_blobs(Capture *capture, const Ended *ended) {
    Interner kept = {0};
    INTERNER_EACH(index, &capture->functions)
        ids_add(&kept, ((RawFunction *)interner_at(&capture->functions, index))->wire.source);
    ARRAY_EACH(code, &capture->code.codes) {
        ids_add(&kept, code->places_blob);
        ids_add(&kept, code->bytes_blob);
    }
    INTERNER_EACH(index, &capture->blobs) {
        const WireId id = ids_at(&capture->blobs, index);
        if (id > ended->last_earlier_id) {
            ids_add(&kept, id);
        } else if (!ids_have(&kept, id)) {
            ARRAY_FREE(&((RawBlob *)interner_at(&capture->blobs, index))->bytes);
        }
    }
    period_keep_rows(&capture->blobs, &kept);
    interner_free(&kept);
}

static void move_text(Capture *capture, const char **text) {
    if (*text) {
        *text = interner_key(&capture->strings, interner_add_string(&capture->strings, *text));
    }
}

static void move_definition(Capture *capture, Definition *definition) {
    move_text(capture, &definition->name);
    move_text(capture, &definition->prefix);
    move_text(capture, &definition->separator);
    move_text(capture, &definition->parameters);
}

static void forget_strings(Capture *capture) {
    Interner old = capture->strings;
    capture->strings = (Interner){0};
    INTERNER_EACH(index, &capture->functions) {
        RawFunction *function = interner_at(&capture->functions, index);
        move_definition(capture, &function->definition);
        move_text(capture, &function->file);
        move_text(capture, &function->language);
    }
    ARRAY_EACH(symbol, &capture->symbols)
        move_definition(capture, &symbol->definition);
    ARRAY_EACH(runtime, &capture->runtimes) {
        move_text(capture, &runtime->name);
        move_text(capture, &runtime->version);
        move_text(capture, &runtime->language);
    }
    ARRAY_EACH(instruction, &capture->instructions) {
        move_text(capture, &instruction->opcode);
        move_text(capture, &instruction->operands);
    }
    ARRAY_EACH(code, &capture->code.codes) {
        move_text(capture, &code->name);
        move_text(capture, &code->tier);
    }
    ARRAY_EACH(exec, &capture->execs)
        exec->name = interner_add_string(&capture->strings, interner_key(&old, exec->name));
    interner_free(&old);
}

void period_forget_definitions(Capture *capture, const Ended *ended) {
    forget_code(capture, ended);
    forget_functions(capture);
    forget_modules(capture, ended);
    forget_blobs(capture, ended);
    forget_strings(capture);
    interner_free(&capture->programs);
}
