#include "analysis/opcodes.h"

#include "analysis/lines.h"

static int compare_opcodes(const void *left, const void *right, void *context) {
    const Ordering *ordering = context;
    const Profile *profile = ordering->selection->profile;
    const OpcodeCost *a = left;
    const OpcodeCost *b = right;
    const int order = ordering->key == SORT_NAME ? 0 : COMPARE(b->self.value, a->self.value);
    return order ? order
                 : strcmp(profile_string(profile, a->opcode), profile_string(profile, b->opcode));
}

Opcodes opcodes_compute(const Selection *selection, SortKey key) {
    Interner sums = INTERNER_OF(OpcodeCost);
    SELECTION_EACH(path, selection) {
        const Location *leaf = ARRAY_LAST(&path.frames);
        if (!leaf->bytecode || !selection_lists(selection, leaf->function)) {
            continue;
        }
        const Instruction *instruction =
            instructions_find(selection->profile, leaf->function, leaf->bytecode - 1);
        const StringId opcode = instruction ? instruction->opcode : 0;
        OpcodeCost *sum = interner_put(&sums, &opcode, sizeof opcode);
        sum->opcode = opcode;
        sum->layers[path.layer] += path.cost.value;
        cost_add(&sum->self, &path.cost);
    }
    Opcodes opcodes = {0};
    INTERNER_EACH(id, &sums)
        ARRAY_PUSH(&opcodes, *(const OpcodeCost *)interner_at(&sums, id));
    ARRAY_SORT(&opcodes, compare_opcodes, (&(Ordering){selection, key}));
    interner_free(&sums);
    return opcodes;
}
