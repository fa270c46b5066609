#include "remote/unwinder.h"

#include "base/memory.h"
#include "remote/host.h"
#include "remote/script_frames.h"
#include "system/proc_thread.h"
#include "walk/blocked.h"

typedef struct RemoteProcess {
    AddressSpace space; /* blank once it is forgotten */
    HostedProcess hosted;
} RemoteProcess;

struct Remote {           /* NOLINT(clang-analyzer-optin.performance.Padding): there is only one */
    ProcessMemory memory; /* first, so that the unwinder's callbacks can find the rest */
    AddressSpaces all;
    AdapterHost host;
    Interner processes; /* by WireId */
    RuleCache rules;

    RemoteProcess *process;
    WireId thread;
    uint64_t last_search; /* the moment at which the maps were last read */
    Walk walk;
    ucontext_t interrupted;
    SeamNativeFrame frames[WIRE_MAX_FRAMES];
    WireScriptFrame script[WIRE_MAX_FRAMES];
    ARRAY(SeamNativeFrame) given; /* frames whose functions a runtime's unwinder has told */
    bool goes_on_elsewhere;       /* as the last of those has said */
};

static bool find_module(const SeamMemory *memory, uintptr_t pc, UnwindModule *found) {
    Remote *remote = (Remote *)memory;
    AddressSpace *space = &remote->process->space;
    MappedModule *module = address_space_find_module(space, memory, pc);
    if (!module && (!space->is_followed || space->has_grown) &&
        remote->last_search != remote->memory.moment) {
        space->has_grown = false;
        remote->last_search = remote->memory.moment;
        address_space_read_maps(space, remote->memory.tid);
        module = address_space_find_module(space, memory, pc);
    }
    if (!module) {
        return false;
    }
    /* One that is running has been relocated, and so adapters can read it. */
    if (space->is_followed) {
        hosted_show(&remote->process->hosted, module);
    }
    *found = module->unwind;
    return true;
}

static void show_all_modules(Remote *remote) {
    ARRAY_EACH(module, &remote->process->space.modules) {
        if (!module->is_shown) {
            find_module(&remote->memory.shown, module->mapping.start, &(UnwindModule){0});
        }
    }
}

static bool find_caller(NativeStack *stack, size_t count, SeamCaller *caller) {
    Remote *remote = (Remote *)((char *)stack - offsetof(Remote, walk.native));
    remote->walk.shown.native_count = count;
    if (!remote->walk.shown.thread) {
        remote->walk.shown.thread = host_thread_id();
    }
    if (!hosted_unwind(&remote->process->hosted, &remote->walk.shown, caller)) {
        return false;
    }
    remote->goes_on_elsewhere = caller->is_elsewhere;
    if (caller->is_outermost || (caller->is_elsewhere && !caller->return_address)) {
        /* A return address of zero ends a stack. */
        caller->sp = stack->frames[count - 1].sp + sizeof(uintptr_t);
        caller->return_address = 0;
    }
    ARRAY_PUSH(&remote->given,
               (SeamNativeFrame){.pc = stack->frames[count - 1].pc, .function = caller->function});
    return true;
}

/* The index of the chain's first return address that is beyond the first `count` frames. */
static size_t find_rest_of_chain(const NativeStack *stack, size_t count, const StackCopy *copy) {
    size_t next = 1;
    for (size_t i = 1; i < count && next < copy->chain_length; i++) {
        next += stack->frames[i].pc + 1 == copy->chain[next];
    }
    return next;
}

/*
 * Puts the chain, from `next` on, in the place of all but the first `kept` frames. It counts only
 * if the runtime knows all that it leads to, up to a first frame.
 */
static bool follow_chain(Remote *remote, size_t kept, const StackCopy *copy, size_t next) {
    NativeStack *stack = &remote->walk.native;
    size_t count = stack->count;
    for (size_t i = next; i < copy->chain_length; i++) {
        SeamNativeFrame frame = {.pc = copy->chain[i] - 1};
        UnwindModule module;
        SeamCaller caller;
        if (count == stack->capacity || !find_module(&remote->memory.shown, frame.pc, &module)) {
            return false;
        }
        ((FrameNote *)frame.reserved)->module = module.id;
        stack->frames[count++] = frame;
        if (!find_caller(stack, count, &caller)) {
            return false;
        }
        if (caller.is_outermost) {
            const size_t added = count - stack->count;
            memmove(stack->frames + kept, stack->frames + stack->count, added * sizeof frame);
            stack->count = kept + added;
            stack->is_whole = true;
            return true;
        }
    }
    return false;
}

/* How many of the frames owe nothing to memory beyond the copy. */
static size_t count_copied(const NativeStack *stack, const StackCopy *copy) {
    size_t count = 1;
    while (count < stack->count &&
           stack->frames[count].sp - copy->registers.values[ARCH_SP] <= copy->size) {
        count++;
    }
    return count;
}

static bool is_given(const Remote *remote, uintptr_t pc) {
    ARRAY_EACH(frame, &remote->given) {
        if (frame->pc == pc) {
            return true;
        }
    }
    return false;
}

/*
 * The copy has only the top of one stack. The rest of it, and any other stack, may have changed by
 * now. But the frame pointers were followed there at the moment of the sample.
 */
static void continue_beyond_copy(Remote *remote, const StackCopy *copy) {
    const NativeStack *stack = &remote->walk.native;
    const size_t copied = count_copied(stack, copy);
    const size_t next = find_rest_of_chain(stack, copied, copy);
    const bool goes_on_elsewhere = remote->goes_on_elsewhere && stack->is_whole;
    const bool is_in_doubt = (copied < stack->count || !stack->is_whole) && !stack->is_cut;
    const uintptr_t last = stack->frames[copied - 1].pc;
    const bool meets_chain = copied == 1 || (next > 1 && copy->chain[next - 1] == last + 1);
    /* Walkers need stack pointers, which the chain lacks. */
    if (is_in_doubt && meets_chain && is_given(remote, last) &&
        !hosted_has_walker(&remote->process->hosted) && follow_chain(remote, copied, copy, next)) {
        return;
    }
    if (goes_on_elsewhere) {
        follow_chain(remote, stack->count, copy, find_rest_of_chain(stack, stack->count, copy));
    }
}

/* The unwinder asks about frames in their order. */
static void add_given_functions(Remote *remote) {
    const size_t count = remote->walk.native.count;
    for (size_t i = 0, next = 0; i < count; i++) {
        SeamNativeFrame *frame = &remote->frames[i];
        size_t at = frame->function ? remote->given.count : next;
        while (at < remote->given.count && remote->given.items[at].pc != frame->pc) {
            at++;
        }
        if (at < remote->given.count) {
            frame->function = remote->given.items[at].function;
            next = at;
        }
    }
}

Remote *remote_create(Capture *capture, WireHeader *header, const char *recorder,
                      const SeamAdapter *const *adapters) {
    Remote *remote =
        memset(memory_checked(aligned_alloc(_Alignof(Remote), sizeof *remote)), 0, sizeof *remote);
    remote->all = (AddressSpaces){.capture = capture, .header = header, .recorder = recorder};
    mapped_files_init(&remote->all.files);
    remote->host = (AdapterHost){.adapters = adapters, .memory = &remote->memory};
    remote->processes = INTERNER_OF(RemoteProcess);
    return remote;
}

static void free_process(RemoteProcess *process) {
    address_space_free(&process->space);
    hosted_free(&process->hosted);
    *process = (RemoteProcess){0};
}

void remote_destroy(Remote *remote) {
    INTERNER_EACH(id, &remote->processes)
        free_process(interner_at(&remote->processes, id));
    interner_free(&remote->processes);
    mapped_files_free(&remote->all.files);
    adapter_host_free(&remote->host);
    ARRAY_FREE(&remote->given);
    free(remote);
}

static RemoteProcess *put_process(Remote *remote, WireId id, pid_t pid) {
    RemoteProcess *process = interner_put(&remote->processes, &id, sizeof id);
    if (!process->space.all) {
        process->space = (AddressSpace){.all = &remote->all, .process = id, .pid = pid};
        process->hosted = (HostedProcess){.host = &remote->host};
    }
    return process;
}

static RemoteProcess *find_process(const Remote *remote, WireId id) {
    return interner_get(&remote->processes, &id, sizeof id);
}

AddressSpace *remote_follow(Remote *remote, WireId id, pid_t pid, WireId forked_from) {
    RemoteProcess *process = put_process(remote, id, pid);
    const RemoteProcess *parent = find_process(remote, forked_from);
    process->space.is_followed = true;
    if (parent) {
        ARRAY_EACH(module, &parent->space.modules)
            address_space_add_mapping(&process->space, &module->mapping);
        hosted_inherit(&process->hosted, &parent->hosted);
    }
    return &process->space;
}

AddressSpace *remote_space(Remote *remote, WireId process) {
    return &find_process(remote, process)->space;
}

static Unwinder begin_walk(Remote *remote, const RemoteThread *thread) {
    remote->process = put_process(remote, thread->process, thread->pid);
    remote->thread = thread->thread;
    remote->given.count = 0;
    remote->goes_on_elsewhere = false;
    process_memory_open(&remote->memory, &remote->process->space, thread->tid);
    host_select(&remote->process->hosted, thread->thread);
    remote->walk = (Walk){.shown = {.size = sizeof(SeamWalk),
                                    .memory = &remote->memory.shown,
                                    .native = remote->frames},
                          .native = {.frames = remote->frames, .capacity = WIRE_MAX_FRAMES},
                          .stack_memory = &remote->memory.shown,
                          .script = remote->script};
    return (Unwinder){.memory = &remote->memory.shown,
                      .cache = &remote->rules,
                      .find_module = find_module,
                      .find_caller = find_caller,
                      .is_overridden = host_is_overridden,
                      .context_return = UINTPTR_MAX /* unknown; zero would match a stack's end */};
}

/* Unwinding may have only just met the runtime, so this comes after it too. */
static void find_thread_pointer(Remote *remote) {
    if (!remote->walk.shown.thread_pointer &&
        remote->process->hosted.capabilities & (SEAM_NEEDS_STOP | SEAM_READS_THREAD_LOCALS)) {
        remote->walk.shown.thread_pointer = proc_thread_pointer(remote->memory.tid);
    }
}

/* Takes what the thread's recorder knows, if it has one. */
static void consult_recorder(Remote *remote, Unwinder *unwinder) {
    const RawThread *thread = capture_raw_thread(remote->all.capture, remote->thread);
    WireWalkers table;
    if (thread && thread->walkers && !remote->process->space.is_followed &&
        unwinder->memory->read(unwinder->memory, thread->walkers, &table, sizeof table)) {
        unwinder->initial_sp = table.initial_sp;
        unwinder->context_return = table.context_return;
        remote->walk.shown.thread_pointer = thread->pointer;
        hosted_copy_contexts(&remote->process->hosted, &table);
    }
    find_thread_pointer(remote);
}

bool remote_walk(Remote *remote, const RemoteThread *thread) {
    Unwinder unwinder = begin_walk(remote, thread);
    process_memory_snapshot(&remote->memory);
    if (!unwinder.memory->read(unwinder.memory, thread->sp, &(char){0}, 1)) {
        return false;
    }
    Registers registers = {0};
    registers_set(&registers, ARCH_PC, thread->pc);
    registers_set(&registers, ARCH_SP, thread->sp);
    registers_set(&registers, ARCH_FIRST_ARGUMENT, thread->argument);
    /* A blocked thread's walk is not made again, so it has to know the runtime from its start. */
    if (remote->process->space.is_followed && !hosted_has_walker(&remote->process->hosted)) {
        unwind_blocked(&unwinder, registers, &remote->walk.native);
        unwinder = begin_walk(remote, thread);
    }
    consult_recorder(remote, &unwinder);
    unwind_blocked(&unwinder, registers, &remote->walk.native);
    add_given_functions(remote);
    remote_script_add(&remote->walk, &remote->process->hosted);
    return true;
}

void remote_walk_sample(Remote *remote, const RemoteThread *thread, const StackCopy *copy,
                        bool has_run_on) {
    const Unwinder unwinder = begin_walk(remote, thread);
    if (!copy->registers.known) {
        remote->walk.native.is_whole = true;
        return;
    }
    remote->memory.copy = copy;
    remote->walk.shown.is_late = true;
    /* A walk that is lost in generated code may never reach the runtime that made it. */
    if (!find_module(&remote->memory.shown, copy->registers.values[ARCH_PC], &(UnwindModule){0})) {
        show_all_modules(remote);
    }
    if (remote->process->hosted.capabilities & SEAM_FRAMES_ON_STACK) {
        arch_context_from_registers(&remote->interrupted, &copy->registers);
        remote->walk.shown.interrupted = &remote->interrupted;
    }
    unwind_stack(&unwinder, &copy->registers, &remote->walk.native);
    continue_beyond_copy(remote, copy);
    add_given_functions(remote);
    find_thread_pointer(remote);
    remote_script_add_late(&remote->walk, &remote->process->hosted, copy, has_run_on);
    if (remote->memory.is_forbidden) {
        capture_warn(
            remote->all.capture,
            "Seam may not read the process's memory, so it has no script frames or deep stacks. "
            "kernel.yama.ptrace_scope or a seccomp filter forbids it.");
    }
}

void remote_walk_stopped(Remote *remote, const RemoteThread *thread, const Registers *registers) {
    Unwinder unwinder = begin_walk(remote, thread);
    process_memory_snapshot(&remote->memory);
    consult_recorder(remote, &unwinder);
    arch_context_from_registers(&remote->interrupted, registers);
    remote->walk.shown.interrupted = &remote->interrupted;
    remote->walk.shown.weight = remote->all.header->period;
    unwind_stack(&unwinder, registers, &remote->walk.native);
    add_given_functions(remote);
    find_thread_pointer(remote);
    remote_script_add_stopped(&remote->walk, &remote->process->hosted);
}

static void skip_native_frames(Remote *remote) {
    remote->frames[0] = (SeamNativeFrame){0};
    remote->walk.native.count = 1;
    remote->walk.native.is_whole = true;
}

void remote_list_tasks(Remote *remote, const RemoteThread *thread, TaskList *list) {
    Unwinder unwinder = begin_walk(remote, thread);
    consult_recorder(remote, &unwinder);
    skip_native_frames(remote);
    task_list_read(list, &remote->walk, &remote->process->hosted);
}

void remote_recognize(Remote *remote, const RemoteThread *thread) {
    begin_walk(remote, thread);
    show_all_modules(remote);
}

bool remote_walk_script(Remote *remote, const RemoteThread *thread) {
    remote_recognize(remote, thread);
    if (!(remote->process->hosted.capabilities & SEAM_SCRIPT_FRAMES_ONLY)) {
        return false;
    }
    skip_native_frames(remote);
    remote_script_add(&remote->walk, &remote->process->hosted);
    return true;
}

void remote_keep(Remote *remote, WireId id, WireSample sample) {
    WireNativeFrame frames[2 * WIRE_MAX_FRAMES]; /* the script's follow the native ones */
    _Static_assert(sizeof(WireScriptFrame) <= sizeof *frames, "they must have room");
    sample.thread = remote->thread;
    walk_describe(&remote->walk, &sample);
    walk_encode(&remote->walk, frames);
    capture_add_sample(remote->all.capture, id, &sample, frames, (WireLinks){0});
}

void remote_name_thread(Remote *remote, const RemoteThread *thread) {
    RemoteProcess *process = find_process(remote, thread->process);
    if (process && hosted_names_threads(&process->hosted)) {
        Unwinder unwinder = begin_walk(remote, thread);
        consult_recorder(remote, &unwinder);
        remote->walk.shown.thread = host_thread_id();
        hosted_name_thread(&process->hosted, &remote->walk.shown);
    }
}

bool remote_walk_is_readable(const Remote *remote) {
    return remote->walk.script_count == 0 || remote->walk.script[0].function != 0;
}

bool remote_reads_late(Remote *remote, WireId id) {
    const RemoteProcess *process = find_process(remote, id);
    return process && hosted_reads_late(&process->hosted);
}

bool remote_needs_stop(Remote *remote, WireId id) {
    const RemoteProcess *process = find_process(remote, id);
    return process && (process->hosted.capabilities & SEAM_NEEDS_STOP);
}

void remote_drop(Remote *remote, WireId id) {
    RemoteProcess *process = find_process(remote, id);
    if (process) {
        free_process(process);
    }
}

void remote_forget(Remote *remote, WireId id) {
    const RemoteProcess *process = find_process(remote, id);
    if (process && !process->space.is_followed) {
        remote_drop(remote, id);
    }
}

void remote_compact(Remote *remote) {
    Interner old = remote->processes;
    remote->processes = INTERNER_OF(RemoteProcess);
    INTERNER_EACH(id, &old) {
        const RemoteProcess *process = interner_at(&old, id);
        if (process->space.all) {
            *put_process(remote, process->space.process, process->space.pid) = *process;
        }
    }
    interner_free(&old);
    mapped_files_forget(&remote->all.files);
}
