#include "frames.h"

#include "bytecodes.h"
#include "code.h"
#include "kit/cache.h"
#include "names.h"

enum {
    LARGEST_STACK_ZONE = 1 << 28,
    MOST_ARGUMENTS = 15,
    /* A context that has a frame has that frame's address, as an integer, in place of a sender. */
    CONTEXT_SENDER = 0,
    CONTEXT_PC = 1,
    CONTEXT_METHOD = 3,
    CONTEXT_CLOSURE = 4,
    CLOSURE_START = 1, /* a pc, or a CompiledBlock */
};

bool cog_frame_read(const CogVm *vm, uintptr_t address, CogFrame *frame) {
    return address % WORD == 0 && address - vm->c_stack < LARGEST_STACK_ZONE &&
           READ(vm->memory, address - offsetof(CogFrame, caller), frame);
}

/* Above the arguments are the receiver, the first frame's own context, and the caller's. */
CogCursor cog_caller_of_page(const CogVm *vm, uintptr_t above) {
    const uintptr_t reach = (uintptr_t)(MOST_ARGUMENTS + 4) * WORD;
    for (uintptr_t slot = above; slot < above + reach; slot += WORD) {
        const CogObject object = cog_object(vm, cog_word(vm, slot));
        const uintptr_t sender = cog_slot(vm, object, CONTEXT_SENDER);
        if (object.class_index == COG_CONTEXT_CLASS && cog_is_integer(sender) &&
            slot - sender < reach) {
            return (CogCursor){.context = cog_word(vm, slot + WORD)};
        }
    }
    return (CogCursor){0};
}

static uint32_t block_of(const CogVm *vm, uintptr_t closure) {
    const uintptr_t start = cog_slot(vm, cog_object(vm, closure), CLOSURE_START);
    return cog_is_integer(start) ? (uint32_t)cog_integer(start) - 1 : 0;
}

static uint32_t find_offset(const CogVm *vm, const CogBytecodes *method, uint32_t block,
                            uint32_t position) {
    CogDecoder decoder = cog_decoder(vm, method, block);
    for (CogInstruction each; cog_decode(&decoder, &each);) {
        if (position < each.next) {
            return each.position + 1;
        }
    }
    return SEAM_NO_OFFSET;
}

CogCall cog_interpreted_call(const CogVm *vm, const CogBytecodes *method, uint32_t block,
                             uintptr_t position) {
    const uint64_t key = KEY(cog_method_key(vm, method), block);
    const SeamFunction function = CACHED(key, cog_function(vm, method, block));
    const bool has_offset = function && position + 1 >= method->first && position < method->end;
    return (CogCall){
        function, has_offset ? CACHED(KEY(key, position), find_offset(vm, method, block, position))
                             : SEAM_NO_OFFSET};
}

static CogCall call_of_frame(const CogVm *vm, const CogCursor *cursor, const CogFrame *frame) {
    CogCode code;
    CogBytecodes method;
    if (cog_frame_code(vm, frame)) {
        return cog_code_at(vm, cog_frame_code(vm, frame), &code)
                   ? cog_code_call(vm, &code, cursor->ip - 1)
                   : (CogCall){0};
    }
    if (!cog_read_bytecodes(vm, frame->method, &method) || frame->is_block > 1) {
        return (CogCall){0};
    }
    /* A closure is where a method has its receiver: above the return address and the arguments. */
    const uintptr_t closure = cursor->frame + (uintptr_t)WORD * (2 + frame->argument_count);
    const uintptr_t ip = cog_is_in_code(vm, cursor->ip) ? frame->saved_ip : cursor->ip;
    return cog_interpreted_call(vm, &method,
                                frame->is_block ? block_of(vm, cog_word(vm, closure)) : 0,
                                ip - frame->method - WORD);
}

static bool leave_frame(const CogVm *vm, CogCursor *cursor, CogCall *call) {
    CogFrame frame;
    if (!cog_frame_read(vm, cursor->frame, &frame)) {
        return false;
    }
    *call = call_of_frame(vm, cursor, &frame);
    *cursor = frame.caller == 0 ? cog_caller_of_page(vm, cursor->frame + (uintptr_t)2 * WORD)
              : frame.caller > cursor->frame
                  ? (CogCursor){.frame = frame.caller, .ip = frame.return_address}
                  : (CogCursor){0};
    return call->function != 0;
}

/* A context that has returned may still have its frame's address, so that must point back. */
static bool enter_frame(const CogVm *vm, CogCursor *cursor, CogObject context, uintptr_t address) {
    CogFrame frame;
    *cursor = (CogCursor){.frame = address};
    return cog_frame_read(vm, address, &frame) &&
           cog_object(vm, frame.context).address == context.address;
}

bool cog_next_call(const CogVm *vm, CogCursor *cursor, CogCall *call) {
    if (cursor->frame) {
        return leave_frame(vm, cursor, call);
    }
    const CogObject context = cog_object(vm, cursor->context);
    if (context.class_index != COG_CONTEXT_CLASS) {
        cursor->is_whole = context.address == vm->nil;
        return false;
    }
    const uintptr_t sender = cog_slot(vm, context, CONTEXT_SENDER);
    if (cog_is_integer(sender)) {
        return enter_frame(vm, cursor, context, sender - 1) && leave_frame(vm, cursor, call);
    }
    CogBytecodes method;
    if (!cog_read_bytecodes(vm, cog_slot(vm, context, CONTEXT_METHOD), &method)) {
        return false;
    }
    /* The pc is the next instruction's. A negative one is in machine code that may be gone. */
    const uintptr_t pc = cog_slot(vm, context, CONTEXT_PC);
    *call = cog_interpreted_call(vm, &method, block_of(vm, cog_slot(vm, context, CONTEXT_CLOSURE)),
                                 cog_is_integer(pc) ? (uintptr_t)cog_integer(pc) - 2 : 0);
    cursor->context = sender;
    return call->function != 0;
}
