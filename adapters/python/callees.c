/* The stack has one depth at each instruction, however that is reached, so one pass can find it. */
#include "callees.h"

#include "instructions.h"
#include "kit/byte_stream.h"
#include "kit/cache.h"

enum { UNKNOWN = -1, MAX_JUMPS = 64 };

typedef struct Jump {
    uint32_t target;
    int depth;
} Jump;

typedef struct Flow {
    const Code *code;
    int depth;
    Jump jumps[MAX_JUMPS]; /* whose targets are still ahead */
    size_t jump_count;
} Flow;

/* In the table of exceptions a number has its highest digits first. */
static bool read_number(ByteStream *stream, uint32_t *number) {
    enum { DIGIT_BITS = 6, HAS_MORE = 1 << DIGIT_BITS };
    uint8_t byte = HAS_MORE;
    for (*number = 0; byte & HAS_MORE; *number = *number << DIGIT_BITS | byte % HAS_MORE) {
        if (!stream_next(stream, &byte)) {
            return false;
        }
    }
    return true;
}

/*
 * A handler starts with the exception on the stack, over the raising offset if its low bit is set.
 */
static int depth_of_handler(const Code *code, size_t unit) {
    const size_t field = code->vm->python->layout.code_exceptions;
    const uintptr_t table = field ? word_at(code->vm, code->address + field) : 0;
    ByteStream stream = stream_of(code->vm->memory, python_bytes_text(code->vm, table));
    uint32_t start = 0;
    uint32_t length = 0;
    uint32_t target = 0;
    uint32_t depth = 0;
    while (read_number(&stream, &start) && read_number(&stream, &length) &&
           read_number(&stream, &target) && read_number(&stream, &depth)) {
        if (target == unit) {
            return (int)(depth / 2 + depth % 2 + 1);
        }
    }
    return UNKNOWN;
}

static void arrive(Flow *flow, size_t unit) {
    for (size_t i = flow->jump_count; i-- > 0;) {
        if (flow->jumps[i].target == unit) {
            flow->depth = flow->jumps[i].depth;
            flow->jumps[i] = flow->jumps[--flow->jump_count];
        }
    }
    if (flow->depth == UNKNOWN) {
        flow->depth = depth_of_handler(flow->code, unit);
    }
}

static int depth_after(const Flow *flow, const Instruction *at, bool jumps) {
    const int64_t depth =
        (int64_t)flow->depth + python_instruction_effect(flow->code->vm, at, jumps);
    return flow->depth >= 0 && depth >= 0 && depth <= flow->code->sizes.stack ? (int)depth
                                                                              : UNKNOWN;
}

static void step(Flow *flow, const Instruction *at) {
    const Jump jump = {(uint32_t)python_instruction_target(at), depth_after(flow, at, true)};
    const bool is_repeat =
        flow->jump_count > 0 && flow->jumps[flow->jump_count - 1].target == jump.target;
    if (python_instruction_is_jump(at) && jump.target >= at->end && jump.depth != UNKNOWN &&
        !is_repeat && flow->jump_count < MAX_JUMPS) {
        flow->jumps[flow->jump_count++] = jump;
    }
    flow->depth = at->role == ROLE_LEAVES      ? UNKNOWN
                  : at->role == ROLE_GENERATES ? 1 /* what is first sent to the generator */
                  : at->role == ROLE_STARTS    ? 0
                                               : depth_after(flow, at, false);
}

/* Where the call's result will be, which is where its operands start. */
__attribute__((noinline)) static int find_slot(const Code *code, size_t unit) {
    Flow flow = {.code = code};
    Decoder decoder;
    python_decoder_open(&decoder, code);
    while (python_decoder_next(&decoder)) {
        const Instruction *at = &decoder.at;
        arrive(&flow, at->unit);
        step(&flow, at);
        if (unit < at->end) {
            const int above = at->role == ROLE_CALLS ? 1 : at->role == ROLE_PREPARES_CALL ? 2 : 0;
            return above && flow.depth >= above ? flow.depth - above : UNKNOWN;
        }
    }
    return UNKNOWN;
}

uintptr_t python_callee_find(const Code *code, size_t unit, uintptr_t stack) {
    enum { BIAS = 2 }; /* so that UNKNOWN can be remembered */
    const uint64_t key = KEY(code->key, (uintptr_t)python_callee_find, unit);
    const uint32_t known = CACHED(key, find_slot(code, unit) + BIAS);
    uintptr_t pair[2]; /* a method and its object, or a function and a null in either order */
    if (known < BIAS || !READ(code->vm->memory, stack + (known - BIAS) * sizeof *pair, &pair)) {
        return 0;
    }
    return untagged(pair[0]) ? untagged(pair[0]) : untagged(pair[1]);
}

static bool is_call(const Code *code, size_t unit) {
    Decoder decoder;
    python_decoder_open(&decoder, code);
    while (python_decoder_next(&decoder)) {
        if (unit < decoder.at.end) {
            return decoder.at.role == ROLE_CALLS || decoder.at.role == ROLE_PREPARES_CALL;
        }
    }
    return false;
}

bool python_callee_exists(const Code *code, size_t unit) {
    return CACHED(KEY(code->key, (uintptr_t)is_call, unit), 1 + is_call(code, unit)) > 1;
}
