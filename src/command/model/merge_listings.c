#include "model/merge_ids.h"

static void add_machine_code(const Addition *addition) {
    const Profile *profile = addition->profile;
    Profile *sum = addition->sum;
    ARRAY_EACH(own, &profile->code_excerpts) {
        CodeExcerpt excerpt = {addition->codes[own->code], own->offset, own->size, 0};
        if (merger_is_new(addition->merger, &sum->code_excerpts, &excerpt, sizeof excerpt)) {
            addition->merger->has_overflowed |= sum->machine_code.count > UINT32_MAX;
            excerpt.start = sum->machine_code.count;
            bytes_append(&sum->machine_code, profile->machine_code.items + own->start, own->size);
            ARRAY_PUSH(&sum->code_excerpts, excerpt);
        }
    }
    ARRAY_EACH(own, &profile->code_places) {
        CodeOrigin place = *own;
        place.code = addition->codes[place.code];
        place.function = addition->functions[place.function];
        place.file = addition->strings[place.file];
        ADD_IF_NEW(addition, &sum->code_places, place, offsetof(CodeOrigin, function));
    }
    ARRAY_EACH(own, &profile->code_targets) {
        const CodeTarget target = {addition->codes[own->code], own->offset,
                                   addition->strings[own->name]};
        ADD_IF_NEW(addition, &sum->code_targets, target, offsetof(CodeTarget, name));
    }
}

void addition_add_listings(const Addition *addition) {
    const Profile *profile = addition->profile;
    const StringId *strings = addition->strings;
    Profile *sum = addition->sum;
    ARRAY_EACH(own, &profile->source) {
        const SourceLine line = {strings[own->file], own->line, strings[own->text]};
        if (merger_is_new(addition->merger, &sum->source, &line, sizeof line)) {
            const size_t count = sum->source.count;
            ADD_IF_NEW(addition, &sum->source, line, offsetof(SourceLine, text));
            addition->merger->has_other_source |= sum->source.count == count;
        }
    }
    ARRAY_EACH(own, &profile->instructions) {
        const Instruction instruction = {addition->functions[own->function], own->offset, own->line,
                                         strings[own->opcode], strings[own->operands]};
        ADD_IF_NEW(addition, &sum->instructions, instruction, offsetof(Instruction, line));
    }
    /* A profile has room for the code of one kind of processor. */
    sum->recording.machine =
        sum->recording.machine ? sum->recording.machine : profile->recording.machine;
    if (profile->recording.machine == sum->recording.machine) {
        add_machine_code(addition);
    }
}

/* Runs keep different parts of one function, and those may overlap. */
static void sort_excerpts(Profile *sum) {
    size_t kept = 0;
    ARRAY_SORT(&sum->code_excerpts, code_offset_compare, NULL);
    ARRAY_EACH(excerpt, &sum->code_excerpts) {
        const CodeExcerpt *before =
            kept > 0 ? &sum->code_excerpts.items[kept - 1] : &(CodeExcerpt){0};
        const uint32_t end = before->code == excerpt->code ? before->offset + before->size : 0;
        const uint32_t overlap = end > excerpt->offset ? end - excerpt->offset : 0;
        if (overlap < excerpt->size) {
            sum->code_excerpts.items[kept++] =
                (CodeExcerpt){excerpt->code, excerpt->offset + overlap, excerpt->size - overlap,
                              excerpt->start + overlap};
        }
    }
    sum->code_excerpts.count = kept;
}

void merger_sort_listings(Profile *sum) {
    ARRAY_SORT(&sum->source, source_line_compare, NULL);
    ARRAY_SORT(&sum->instructions, instruction_compare, NULL);
    ARRAY_SORT(&sum->code_places, code_offset_compare, NULL);
    ARRAY_SORT(&sum->code_targets, code_offset_compare, NULL);
    sort_excerpts(sum);
}
