/*
 * Unwinds traces, which have no unwind entries, and the interpreter, whose one entry says that the
 * stack pointer is always at an Entry. It is not in its subroutines, as it is entered and left, or
 * as a trace exits.
 */
#include "unwind.h"
#include "inspect.h"
#include "objects.h"

enum {
    WORD = sizeof(uintptr_t),
    ENTRY_ALIGNMENT = 16,
    LARGEST_TRACE_FRAME = 1536, /* 256 spill slots of four bytes, and the registers at an exit */
    /* An exit saves all registers, the stack pointer among them. */
    EXIT_STATE_SIZE = 256,
    EXIT_STATE_SP = 160,
    MAX_ENTRIES_IN_EXIT = 16,
};

/* In the order in which they are pushed. */
static const int pushed_registers[] = {KEPT_RBP, KEPT_RBX, KEPT_R15, KEPT_R14};

static bool return_from(const SeamMemory *memory, uintptr_t return_slot, size_t pushed,
                        SeamCaller *caller) {
    caller->sp = return_slot + WORD;
    for (size_t i = 0; i < pushed; i++) {
        caller->saved_at[pushed_registers[i]] = return_slot - (i + 1) * WORD;
    }
    return READ(memory, return_slot, &caller->return_address);
}

static bool leave_entry(const SeamMemory *memory, uintptr_t entry, SeamCaller *caller) {
    return return_from(memory, entry + offsetof(Entry, return_address), COUNT(pushed_registers),
                       caller);
}

/* The Entry that a trace has its frame under, or zero. It needs no register but `sp`. */
static uintptr_t find_entry_above(const SeamMemory *memory, uintptr_t sp, Thread *thread) {
    const uintptr_t first = (sp + ENTRY_ALIGNMENT - 1) / ENTRY_ALIGNMENT * ENTRY_ALIGNMENT;
    for (uintptr_t address = first; address - sp < LARGEST_TRACE_FRAME;
         address += ENTRY_ALIGNMENT) {
        Entry entry;
        uintptr_t linked = luajit_read_entry(memory, address, &entry, thread) ? thread->entry : 0;
        for (int i = 0; i < MAX_ENTRIES_IN_EXIT && linked && linked < sp; i++) {
            linked = READ(memory, linked, &entry) ? entry.previous & ~(uintptr_t)ENTRY_FLAGS : 0;
        }
        if (linked == address) {
            return address;
        }
    }
    return 0;
}

static bool leave_trace(const Build *build, const SeamMemory *memory, uintptr_t sp, bool is_exiting,
                        SeamCaller *caller) {
    Thread thread;
    const uintptr_t entry = find_entry_above(memory, sp, &thread);
    if (!entry ||
        !(is_exiting || global_word(&(Vm){build, memory, thread.global}, build->trace_base))) {
        return false;
    }
    caller->saved_at[KEPT_R12] = entry;
    caller->saved_at[KEPT_R13] = entry - WORD;
    return leave_entry(memory, entry, caller);
}

/* Whether `thread` has this as its innermost Entry, in whichever field its release keeps that. */
static bool has_entry(const SeamMemory *memory, uintptr_t thread, uintptr_t entry) {
    uintptr_t words[12];
    const bool is_read = is_object_address(thread) && READ(memory, thread, &words);
    for (size_t i = 0; is_read && i < COUNT(words); i++) {
        if ((words[i] & ~(uintptr_t)ENTRY_FLAGS) == entry) {
            return true;
        }
    }
    return false;
}

/* Every release has an Entry of one size. With 32-bit references, its thread is in `saved_pc`. */
static bool leave_unread_trace(const SeamMemory *memory, uintptr_t sp, SeamCaller *caller) {
    const uintptr_t first = (sp + ENTRY_ALIGNMENT - 1) / ENTRY_ALIGNMENT * ENTRY_ALIGNMENT;
    Entry entry;
    for (uintptr_t address = first;
         address - sp < LARGEST_TRACE_FRAME && READ(memory, address, &entry);
         address += ENTRY_ALIGNMENT) {
        if (has_entry(memory, (uint32_t)entry.saved_pc, address) ||
            has_entry(memory, entry.thread, address)) {
            caller->saved_at[KEPT_R12] = address;
            caller->saved_at[KEPT_R13] = address - WORD;
            return leave_entry(memory, address, caller);
        }
    }
    return false;
}

/* How many registers are on the stack, if an Entry is being made or taken down; or else -1. */
static int count_pushed(const SeamMemory *memory, uintptr_t pc) {
    /* push rbp, rbx, r15, r14; sub rsp, 40. Then pop r14, r15, rbx, rbp; ret. */
    static const char making[] = "\x55\x53\x41\x57\x41\x56\x48\x83\xec\x28";
    static const char leaving[] = "\x41\x5e\x41\x5f\x5b\x5d\xc3";
    static const uint8_t making_starts[] = {0, 1, 2, 4, 6};
    static const uint8_t leaving_starts[] = {6, 5, 4, 2, 0};
    char bytes[sizeof making];
    if (!READ(memory, pc, &bytes)) {
        return -1;
    }
    for (size_t count = 0; count < COUNT(making_starts); count++) {
        const char *pushes = making + making_starts[count];
        const char *pops = leaving + leaving_starts[count];
        if (memcmp(bytes, pushes, strlen(pushes)) == 0 || memcmp(bytes, pops, strlen(pops)) == 0) {
            return (int)count;
        }
    }
    return -1;
}

/* Whether a stack slot holds the return address of a direct call into the interpreter. */
static bool is_return_slot(const Build *build, const SeamMemory *memory, uintptr_t slot) {
    enum { CALL = 0xe8, LARGEST_INTERPRETER = 1 << 15 };
    struct __attribute__((packed)) {
        uint8_t op;
        int32_t distance;
    } call;
    uintptr_t address = 0;
    return READ(memory, slot, &address) && is_object_address(address / WORD * WORD) &&
           READ(memory, address - sizeof call, &call) && call.op == CALL &&
           address + call.distance - build->interpreter < LARGEST_INTERPRETER;
}

static bool leave_interpreter(const Build *build, const SeamWalk *walk, SeamCaller *caller) {
    const SeamMemory *memory = walk->memory;
    const SeamNativeFrame *frame = &walk->native[walk->native_count - 1];
    const bool is_innermost = walk->native_count == 1;
    const int pushed = is_innermost ? count_pushed(memory, frame->pc) : -1;
    if (pushed >= 0) {
        return return_from(memory, frame->sp + pushed * WORD, pushed, caller);
    }
    if (frame->sp % ENTRY_ALIGNMENT != 0 && is_return_slot(build, memory, frame->sp)) {
        return return_from(memory, frame->sp, 0, caller);
    }
    Entry entry;
    Thread thread;
    uintptr_t saved_sp = 0;
    if (!luajit_read_entry(memory, frame->sp, &entry, &thread)) {
        const bool has_exit_state = READ(memory, frame->sp + EXIT_STATE_SP, &saved_sp) &&
                                    saved_sp == frame->sp + EXIT_STATE_SIZE;
        if ((has_exit_state || is_innermost) &&
            leave_trace(build, memory, frame->sp, has_exit_state, caller)) {
            return true;
        }
        /* lj_vm_cpuid pushes rbx. It is slow in a virtual machine, and so is often sampled. */
        if (is_innermost && is_return_slot(build, memory, frame->sp + WORD)) {
            caller->saved_at[KEPT_RBX] = frame->sp;
            return return_from(memory, frame->sp + WORD, 0, caller);
        }
    }
    return leave_entry(memory, frame->sp, caller);
}

bool luajit_unwind(const SeamWalk *walk, SeamCaller *caller, void *context) {
    Build *build = context;
    const SeamNativeFrame *frame = &walk->native[walk->native_count - 1];
    Thread thread;
    if (build->is_unhooked && !build->trace_table && !frame->function &&
        find_entry_above(walk->memory, frame->sp, &thread)) {
        luajit_inspect_state(build, walk->memory, thread.global);
    }
    if (!build->interpreter) {
        return build->is_unread && !frame->function &&
               leave_unread_trace(walk->memory, frame->sp, caller);
    }
    return frame->function == build->interpreter
               ? leave_interpreter(build, walk, caller)
               : !frame->function && leave_trace(build, walk->memory, frame->sp, false, caller);
}
