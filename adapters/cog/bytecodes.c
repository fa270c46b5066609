#include "bytecodes.h"

#include "kit/cache.h"

enum {
    SEND = COG_SENDS | COG_MAPPED,
    MAPPED = COG_MAPPED,
    LEAVES_BLOCK = COG_RETURNS | 16, /* mapped only in a block, where it calls the VM */
    STORES_FIELD = 32,               /* mapped if objects can be read-only */
};

typedef enum Operand {
    PLAIN,
    SPECIAL_SELECTOR,
    SHORT_SELECTOR, /* in the opcode's low four bits */
    LOW_5_SELECTOR, /* in the bits of the next byte */
    LOW_6_SELECTOR,
    HIGH_5_SELECTOR,
    SHORT_JUMP,
    V3_JUMP,
    V3_BRANCH,
    V3_BLOCK,
    SISTA_JUMP,
    SISTA_BLOCK,
} Operand;

/* Each row holds from its opcode up to the next row's. */
typedef struct Opcodes {
    uint8_t first;
    uint8_t size;
    uint8_t flags;
    uint8_t operand;
    char name[20];
} Opcodes;

/* clang-format off */
static const Opcodes v3_set[] = {
    {0, 1, 0, PLAIN, "pushField"},              {16, 1, 0, PLAIN, "pushTemp"},
    {32, 1, 0, PLAIN, "pushConstant"},          {64, 1, 0, PLAIN, "pushGlobal"},
    {96, 1, STORES_FIELD, PLAIN, "popIntoField"}, {104, 1, 0, PLAIN, "popIntoTemp"},
    {112, 1, 0, PLAIN, "pushSelf"},             {113, 1, 0, PLAIN, "pushConstant"},
    {120, 1, LEAVES_BLOCK, PLAIN, "return"},    {125, 1, COG_RETURNS, PLAIN, "blockReturn"},
    {126, 1, 0, PLAIN, "unused"},               {128, 2, 0, PLAIN, "push"},
    {129, 2, STORES_FIELD, PLAIN, "store"},     {130, 2, STORES_FIELD, PLAIN, "popInto"},
    {131, 2, SEND, LOW_5_SELECTOR, "send"},     {132, 3, SEND, PLAIN, "doubleExtended"},
    {133, 2, SEND, LOW_5_SELECTOR, "superSend"}, {134, 2, SEND, LOW_6_SELECTOR, "send"},
    {135, 1, 0, PLAIN, "pop"},                  {136, 1, 0, PLAIN, "dup"},
    {137, 1, 0, PLAIN, "pushThisContext"},      {138, 2, 0, PLAIN, "pushNewArray"},
    {139, 3, 0, PLAIN, "callPrimitive"},        {140, 3, 0, PLAIN, "pushRemoteTemp"},
    {141, 3, 0, PLAIN, "storeRemoteTemp"},      {142, 3, 0, PLAIN, "popIntoRemoteTemp"},
    {143, 4, COG_MAKES_BLOCK, V3_BLOCK, "pushClosure"}, {144, 1, 0, SHORT_JUMP, "jump"},
    {152, 1, MAPPED, SHORT_JUMP, "jumpFalse"},  {160, 2, MAPPED, V3_JUMP, "jump"},
    {164, 2, 0, V3_JUMP, "jump"},               {168, 2, MAPPED, V3_BRANCH, "jumpTrue"},
    {172, 2, MAPPED, V3_BRANCH, "jumpFalse"},   {176, 1, SEND, SPECIAL_SELECTOR, "send"},
    {198, 1, 0, SPECIAL_SELECTOR, "send"},      {201, 1, SEND, SPECIAL_SELECTOR, "send"},
    {208, 1, SEND, SHORT_SELECTOR, "send"},
};

static const Opcodes sista_set[] = {
    {0, 1, 0, PLAIN, "pushField"},              {16, 1, 0, PLAIN, "pushGlobal"},
    {32, 1, 0, PLAIN, "pushConstant"},          {64, 1, 0, PLAIN, "pushTemp"},
    {76, 1, 0, PLAIN, "pushSelf"},              {77, 1, 0, PLAIN, "pushConstant"},
    {82, 1, 0, PLAIN, "pushThisContext"},       {83, 1, 0, PLAIN, "dup"},
    {84, 1, 0, PLAIN, "unused"},                {88, 1, LEAVES_BLOCK, PLAIN, "return"},
    {93, 1, COG_RETURNS, PLAIN, "blockReturn"}, {95, 1, 0, PLAIN, "nop"},
    {96, 1, SEND, SPECIAL_SELECTOR, "send"},    {118, 1, 0, SPECIAL_SELECTOR, "send"},
    {121, 1, SEND, SPECIAL_SELECTOR, "send"},   {128, 1, SEND, SHORT_SELECTOR, "send"},
    {176, 1, 0, SHORT_JUMP, "jump"},            {184, 1, MAPPED, SHORT_JUMP, "jumpTrue"},
    {192, 1, MAPPED, SHORT_JUMP, "jumpFalse"},  {200, 1, STORES_FIELD, PLAIN, "popIntoField"},
    {208, 1, 0, PLAIN, "popIntoTemp"},          {216, 1, 0, PLAIN, "pop"},
    {217, 1, MAPPED, PLAIN, "trap"},            {218, 1, 0, PLAIN, "unused"},
    {224, 2, 0, PLAIN, "extension"},            {226, 2, 0, PLAIN, "pushField"},
    {227, 2, 0, PLAIN, "pushGlobal"},           {228, 2, 0, PLAIN, "pushConstant"},
    {229, 2, 0, PLAIN, "pushTemp"},             {230, 2, 0, PLAIN, "unused"},
    {231, 2, 0, PLAIN, "pushNewArray"},         {232, 2, 0, PLAIN, "pushConstant"},
    {234, 2, SEND, HIGH_5_SELECTOR, "send"},    {235, 2, SEND, HIGH_5_SELECTOR, "superSend"},
    {236, 2, SEND, PLAIN, "inlinePrimitive"},   {237, 2, MAPPED, SISTA_JUMP, "jump"},
    {238, 2, MAPPED, SISTA_JUMP, "jumpTrue"},   {239, 2, MAPPED, SISTA_JUMP, "jumpFalse"},
    {240, 2, STORES_FIELD, PLAIN, "popIntoField"}, {241, 2, STORES_FIELD, PLAIN, "popIntoGlobal"},
    {242, 2, 0, PLAIN, "popIntoTemp"},          {243, 2, STORES_FIELD, PLAIN, "storeField"},
    {244, 2, STORES_FIELD, PLAIN, "storeGlobal"}, {245, 2, 0, PLAIN, "storeTemp"},
    {246, 2, 0, PLAIN, "unused"},               {248, 3, 0, PLAIN, "callPrimitive"},
    {249, 3, 0, PLAIN, "pushFullClosure"},      {250, 3, COG_MAKES_BLOCK, SISTA_BLOCK, "pushClosure"},
    {251, 3, 0, PLAIN, "pushRemoteTemp"},       {252, 3, 0, PLAIN, "storeRemoteTemp"},
    {253, 3, 0, PLAIN, "popIntoRemoteTemp"},    {254, 3, 0, PLAIN, "unused"},
};
/* clang-format on */

enum {
    SISTA_EXTEND_A = 224,
    SISTA_EXTEND_B = 225,
    V3_FIRST_SPECIAL = 176,
    SISTA_FIRST_SPECIAL = 96,
    SPECIAL_SELECTORS = 23, /* among the special objects: each selector, and its argument count */
};

static const Opcodes *row_of(const CogBytecodes *method, uint8_t opcode) {
    const Opcodes *row =
        method->is_sista ? &sista_set[COUNT(sista_set) - 1] : &v3_set[COUNT(v3_set) - 1];
    while (row->first > opcode) {
        row--;
    }
    return row;
}

CogDecoder cog_decoder(const CogVm *vm, const CogBytecodes *method, uint32_t block) {
    CogBytecodes outer;
    const uintptr_t last_literal = cog_slot(vm, method->object, method->literal_count);
    return (CogDecoder){
        .vm = vm,
        .method = method,
        .bytes = stream_of(vm->memory, (Text){method->object.address + WORD, method->end}),
        .is_in_block = block || cog_read_bytecodes(vm, last_literal, &outer),
        .position = block ? block : method->first};
}

/* Sista's prefixes, which give the high bits of the next instruction's operands. */
typedef struct Extensions {
    uint32_t a;
    uint32_t b; /* signed */
    bool has_b;
} Extensions;

static const Opcodes *read_bytes(CogDecoder *decoder, CogInstruction *instruction,
                                 Extensions *extensions) {
    uint8_t *bytes = instruction->bytes;
    while (stream_next(&decoder->bytes, &bytes[0])) {
        const Opcodes *row = row_of(decoder->method, bytes[0]);
        for (size_t i = 1; i < row->size; i++) {
            bytes[i] = stream_byte(&decoder->bytes);
        }
        if (!decoder->method->is_sista || row->first != SISTA_EXTEND_A) {
            return row;
        }
        if (bytes[0] == SISTA_EXTEND_B) {
            extensions->b =
                extensions->has_b ? extensions->b << 8 | bytes[1] : (uint32_t)(int8_t)bytes[1];
            extensions->has_b = true;
        } else {
            extensions->a = extensions->a << 8 | bytes[1];
        }
    }
    return NULL;
}

/* Sets the instruction's selector or its target. */
static void read_operand(CogInstruction *instruction, Operand operand, Extensions extensions) {
    const uint8_t *bytes = instruction->bytes;
    const int32_t selectors[] = {[SHORT_SELECTOR] = bytes[0] % 16,
                                 [LOW_5_SELECTOR] = bytes[1] % 32,
                                 [LOW_6_SELECTOR] = bytes[1] % 64,
                                 [HIGH_5_SELECTOR] = (uint16_t)(extensions.a << 5 | bytes[1] >> 3)};
    const uint32_t distances[] = {[SHORT_JUMP] = bytes[0] % 8 + 1,
                                  [V3_JUMP] = (bytes[0] % 8 - 4) * 256 + bytes[1],
                                  [V3_BRANCH] = bytes[0] % 4 * 256 + bytes[1],
                                  [V3_BLOCK] = bytes[2] * 256 + bytes[3],
                                  [SISTA_JUMP] = extensions.b << 8 | bytes[1],
                                  [SISTA_BLOCK] = extensions.b << 8 | bytes[2]};
    const bool has_selector = operand >= SHORT_SELECTOR && operand <= HIGH_5_SELECTOR;
    instruction->selector = has_selector ? selectors[operand] : -1;
    instruction->target = operand >= SHORT_JUMP ? instruction->next + distances[operand] : 0;
}

/* A method has no length for its bytecodes. They end at a return that no jump has passed. */
bool cog_decode(CogDecoder *decoder, CogInstruction *instruction) {
    const uintptr_t start = decoder->method->object.address + WORD;
    Extensions extensions = {0};
    *instruction = (CogInstruction){.position = decoder->position};
    decoder->bytes.at = start + decoder->position;
    const Opcodes *row = decoder->has_ended ? NULL : read_bytes(decoder, instruction, &extensions);
    if (!row) {
        return false;
    }
    const bool is_mapped =
        ((row->flags & LEAVES_BLOCK) == LEAVES_BLOCK && decoder->is_in_block) ||
        (row->flags & STORES_FIELD && decoder->vm->process->has_read_only_objects);
    instruction->next = decoder->bytes.at - start;
    instruction->size = row->size;
    instruction->flags = row->flags | (is_mapped ? COG_MAPPED : 0);
    instruction->name = row->name;
    read_operand(instruction, row->operand, extensions);
    if (instruction->target > decoder->furthest_target) {
        decoder->furthest_target = instruction->target;
    }
    const bool skips_block =
        row->flags & COG_MAKES_BLOCK && instruction->target > instruction->next;
    decoder->position = skips_block ? instruction->target : instruction->next;
    decoder->has_ended = row->flags & COG_RETURNS && instruction->next > decoder->furthest_target;
    return true;
}

static void add_operands(StringBuffer *text, const CogVm *vm, const CogBytecodes *method,
                         const CogInstruction *instruction) {
    const uint8_t opcode = instruction->bytes[0];
    if (row_of(method, opcode)->operand == SPECIAL_SELECTOR) {
        const CogObject specials = cog_object(vm, cog_word(vm, vm->process->at.special_objects));
        const size_t index = opcode - (method->is_sista ? SISTA_FIRST_SPECIAL : V3_FIRST_SPECIAL);
        cog_add_text(text, vm,
                     cog_field(vm, cog_field(vm, specials, SPECIAL_SELECTORS), 2 * index));
    } else if (instruction->selector >= 0) {
        cog_add_text(text, vm, cog_field(vm, method->object, (size_t)instruction->selector + 1));
    } else if (instruction->target) {
        buffer_add(text, "to ");
        buffer_add_integer(text, (int64_t)instruction->target + 1);
    } else {
        for (size_t i = 0; i < instruction->size; i++) {
            buffer_add(text, i == 0 ? "<" : " ");
            buffer_add_integer(text, instruction->bytes[i]);
        }
        buffer_add(text, ">");
    }
}

bool cog_list(const CogVm *vm, const CogBytecodes *method, uint32_t block, SeamFunction function) {
    enum { LONGEST_LISTING = 2048 };
    CogDecoder decoder = cog_decoder(vm, method, block);
    CogInstruction instruction;
    bool has_room = true;
    for (int i = 0; i < LONGEST_LISTING && has_room && cog_decode(&decoder, &instruction); i++) {
        StringBuffer operands = {0};
        add_operands(&operands, vm, method, &instruction);
        const SeamPosition position = {.offset = instruction.position + 1};
        has_room = define_instruction_at(function, position, instruction.name, operands.letters);
    }
    return has_room;
}
