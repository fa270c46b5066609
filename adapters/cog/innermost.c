#include "innermost.h"

#include <ucontext.h>

#include "code.h"
#include "kit/hosts.h"
#include "kit/x86.h"

enum {
    KEPT_RBP = 1,
    GENERAL_REGISTERS = 16,
    MOST_LOCALS = 48,
    LARGEST_FRAME = 80 * WORD,
    MOST_PUSHED = 12, /* words of registers and arguments, between a return address and its frame */
};

static void add_frameless(CogInnermost *found, CogCall call) {
    if (found->frameless_count < COG_MOST_FRAMELESS) {
        found->frameless[found->frameless_count++] = call;
    }
}

static void add_code_at(const CogVm *vm, CogInnermost *found, uintptr_t pc) {
    CogCode code;
    if (cog_code_around(vm, pc, &code)) {
        add_frameless(found, cog_code_call(vm, &code, pc));
    }
}

/* Whether that frame can be at this place, or be where this address returns to. */
static bool is_place_of(const CogVm *vm, const CogFrame *frame, uintptr_t ip) {
    CogCode code;
    return cog_frame_code(vm, frame)
               ? cog_code_around(vm, ip - 1, &code) && code.start == cog_frame_code(vm, frame)
               : ip == cog_word(vm, vm->process->at.return_to_interpreter);
}

static bool follows_call(const CogVm *vm, uintptr_t word) {
    return cog_is_in_code(vm, word) &&
           (word == cog_word(vm, vm->process->at.return_to_interpreter) ||
            x86_follows_direct_call(vm->memory, word));
}

/*
 * For code that has not pushed the frame pointer. Objects never point into the code zone, so the
 * words that do are return addresses, and the last of those is the frame's own place.
 */
static bool find_return_to(const CogVm *vm, const CogFrame *frame, uintptr_t sp,
                           CogInnermost *found) {
    const uintptr_t end = found->rest.frame - (uintptr_t)3 * WORD;
    CogInnermost trial = *found;
    for (size_t i = 0; i < MOST_PUSHED && sp + i * WORD < end; i++) {
        const uintptr_t word = cog_word(vm, sp + i * WORD);
        if (follows_call(vm, word) && is_place_of(vm, frame, word)) {
            *found = trial;
            found->rest.ip = word;
            return true;
        }
        if (follows_call(vm, word)) {
            add_code_at(vm, &trial, word - 1);
        }
    }
    return false;
}

static CogInnermost from_code(const CogVm *vm, uintptr_t pc, uintptr_t sp, uintptr_t fp) {
    CogInnermost found = {.rest.frame = fp};
    CogFrame frame;
    add_code_at(vm, &found, pc);
    if (fp == 0) {
        found.rest = cog_caller_of_page(vm, sp); /* a page's first frame is returning */
    } else if (!cog_frame_read(vm, fp, &frame)) {
        return found;
    } else if (sp >= fp) { /* the frame has no method yet, or no longer */
        found.rest = frame.caller ? (CogCursor){.frame = frame.caller, .ip = frame.return_address}
                                  : cog_caller_of_page(vm, fp + (uintptr_t)2 * WORD);
    } else if (!find_return_to(vm, &frame, sp, &found) && is_place_of(vm, &frame, pc + 1)) {
        found.frameless_count = 0;
        found.rest.ip = pc + 1;
    }
    return found;
}

/* The interpreter keeps its frame, stack and instruction pointers in registers or on its stack. */
typedef struct Locals {
    uintptr_t values[GENERAL_REGISTERS + MOST_LOCALS];
    size_t count;
} Locals;

static Locals locals_of(const CogVm *vm, const SeamWalk *walk, size_t host) {
    const ucontext_t *interrupted = host == 0 ? walk->interrupted : NULL;
    const uintptr_t sp = walk->native[host].sp;
    const size_t words = (vm->c_stack - sp) / WORD;
    const size_t count = words < MOST_LOCALS ? words : MOST_LOCALS;
    Locals locals = {.count = interrupted ? GENERAL_REGISTERS : SEAM_KEPT_REGISTERS};
    for (unsigned i = 0; i < locals.count; i++) {
        locals.values[i] = interrupted ? (uintptr_t)interrupted->uc_mcontext.gregs[i]
                                       : seam_walk_register(walk, host, i);
    }
    if (vm->memory->read(vm->memory, sp, locals.values + locals.count, count * WORD)) {
        locals.count += count;
    }
    return locals;
}

static uintptr_t local_within(const Locals *locals, uintptr_t start, size_t size) {
    for (size_t i = 0; i < locals->count; i++) {
        if (locals->values[i] - start < size) {
            return locals->values[i];
        }
    }
    return 0;
}

/* How well a frame fits the other two pointers. Some of the locals are left over from other calls.
 */
static int rate_frame(const CogVm *vm, const Locals *locals, CogCursor *cursor) {
    CogFrame frame;
    CogBytecodes method;
    CogCode code;
    if (!cog_frame_read(vm, cursor->frame, &frame)) {
        return 0;
    }
    const bool has_sp = local_within(locals, cursor->frame - LARGEST_FRAME, LARGEST_FRAME - WORD);
    if (cog_frame_code(vm, &frame)) {
        return has_sp && cog_code_at(vm, cog_frame_code(vm, &frame), &code);
    }
    if (!cog_read_bytecodes(vm, frame.method, &method)) {
        return 0;
    }
    cursor->ip =
        local_within(locals, frame.method + WORD + method.first - 1, method.end - method.first + 1);
    return has_sp + 2 * (cursor->ip != 0);
}

static CogCursor from_interpreter(const CogVm *vm, const SeamWalk *walk, size_t host,
                                  CogCursor saved) {
    const Locals locals = locals_of(vm, walk, host);
    CogCursor best = saved;
    int best_rating = 0;
    for (size_t i = 0; i < locals.count; i++) {
        CogCursor cursor = {.frame = locals.values[i]};
        const int rating = rate_frame(vm, &locals, &cursor);
        if (rating > best_rating ||
            (rating && rating == best_rating && cursor.frame < best.frame)) {
            best = cursor;
            best_rating = rating;
        }
    }
    return best;
}

/* The VM has looked up a primitive's method and its C function together. */
static void add_running_primitive(const CogVm *vm, const SeamWalk *walk, size_t host,
                                  CogInnermost *found) {
    const CogVariables *at = &vm->process->at;
    const uintptr_t function = cog_word(vm, at->primitive);
    CogBytecodes method;
    if (function && host_running(walk, 0, host, function) < host &&
        cog_read_bytecodes(vm, cog_word(vm, at->new_method), &method) && method.has_primitive) {
        add_frameless(found, cog_interpreted_call(vm, &method, 0, method.first));
    }
}

/*
 * A primitive has taken its return address off the stack, and a trampoline has not. One such as
 * `value` goes on to make a new frame, and is then no longer the innermost call.
 */
static CogInnermost from_call_of_c(const CogVm *vm, const SeamWalk *walk, size_t host,
                                   CogCursor saved) {
    const uintptr_t pc = walk->native[host - 1].pc;
    CogInnermost found = {.rest = saved};
    CogFrame frame;
    add_code_at(vm, &found, pc);
    if (found.frameless_count == 0) {
        add_running_primitive(vm, walk, host, &found);
    }
    if (found.frameless_count == 0) {
        return from_code(vm, pc, cog_word(vm, vm->process->at.stack_pointer), saved.frame);
    }
    if (cog_frame_read(vm, saved.frame, &frame) &&
        !(follows_call(vm, saved.ip) && is_place_of(vm, &frame, saved.ip))) {
        found.frameless_count = 0;
    }
    return found;
}

CogInnermost cog_innermost(const CogVm *vm, const SeamWalk *walk, size_t host) {
    const CogVariables *at = &vm->process->at;
    const CogCursor saved = {.frame = cog_word(vm, at->frame_pointer),
                             .ip = cog_word(vm, at->instruction_pointer)};
    const SeamNativeFrame *code = &walk->native[host - (host > 0)];
    if (!cog_is_in_code(vm, code->pc)) {
        CogInnermost found = {.rest = saved};
        add_running_primitive(vm, walk, host, &found);
        /* The interpreter saves its pointers before it calls a primitive. */
        if (found.frameless_count == 0 && walk->native[host].sp < vm->c_stack) {
            found.rest = from_interpreter(vm, walk, host, saved);
        }
        return found;
    }
    if (code->sp <= vm->c_stack) {
        return from_call_of_c(vm, walk, host, saved);
    }
    /* On its way from C, code loads its stack pointer before its frame pointer. */
    const uintptr_t fp = seam_walk_register(walk, host - 1, KEPT_RBP);
    const bool is_of_c = fp != 0 && fp - code->sp > (uintptr_t)2 * LARGEST_FRAME;
    return from_code(vm, code->pc, code->sp, is_of_c ? saved.frame : fp);
}
