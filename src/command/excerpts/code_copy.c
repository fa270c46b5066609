#include "excerpts/code_copy.h"

#include "arch/arch.h"
#include "arch/code.h"
#include "base/memory.h"
#include "packages/conventions.h"

CodeCopier code_copy_open(Naming *naming) {
    Profile *profile = naming->builder->profile;
    return (CodeCopier){.naming = naming,
                        .profile = profile,
                        .disassembler =
                            memory_checked(disassembler_open(profile->recording.machine))};
}

void code_copy_close(CodeCopier *copier) {
    disassembler_close(copier->disassembler);
    ARRAY_FREE(&copier->arrivals);
}

/* ---- What generated code calls ---- */

static int compare_arrivals(const void *left, const void *right, void *context) {
    (void)context;
    const Arrival *a = left;
    const Arrival *b = right;
    return a->address != b->address ? COMPARE(a->address, b->address) : COMPARE(a->code, b->code);
}

static void list_arrivals(CodeCopier *copier) {
    const Interner *processes = &copier->naming->capture->processes.all;
    INTERNER_EACH(id, processes) {
        ARRAY_EACH(event, &((const RawProcess *)interner_at(processes, id))->code_events) {
            if (event->to) {
                ARRAY_PUSH(&copier->arrivals, (Arrival){event->to, event->code});
            }
        }
    }
    ARRAY_SORT(&copier->arrivals, compare_arrivals, NULL);
}

/* NULL where code has come more than once, since the profile has no time for a call's target. */
static const RawCode *find_only_code(CodeCopier *copier, uint64_t address) {
    if (copier->arrivals.count == 0) {
        list_arrivals(copier);
    }
    const Arrival *last =
        ARRAY_LAST_UP_TO(&copier->arrivals, (&(Arrival){address, UINT32_MAX}), compare_arrivals);
    if (!last || !last->code) {
        return NULL;
    }
    const CodeLog *log = &copier->naming->capture->definitions.code;
    const RawCode *code = code_log_at(log, last->code);
    const Arrival *before = last > copier->arrivals.items ? last - 1 : NULL;
    const bool is_shared =
        before &&
        address - before->address < (before->code ? code_log_at(log, before->code)->length : 1);
    return address - code->start < code->length && !is_shared ? code : NULL;
}

static StringId name_generated(CodeCopier *copier, const RawCode *code) {
    const FunctionId id =
        code->function ? naming_script(copier->naming, code->function)->counted : 0;
    OWNED_STRING name = function_whole_name(copier->profile, &copier->profile->functions.items[id]);
    return naming_string(copier->naming, id ? name : code->name);
}

/* It looks only in modules that samples have had loaded. */
static const char *find_native_name(const CodeCopier *copier, uint64_t address) {
    const Interner *modules = &copier->naming->capture->definitions.modules;
    INTERNER_EACH(id, modules) {
        const RawModule *module = interner_at(modules, id);
        const char *name = module->image->binary && address >= module->bias
                               ? binary_target_name(module->image->binary, copier->disassembler,
                                                    address - module->bias, 0)
                               : NULL;
        if (name) {
            return name;
        }
    }
    return NULL;
}

static StringId name_target(CodeCopier *copier, const CodeBytes *code,
                            const MachineInstruction *instruction) {
    const uint64_t target = instruction->target;
    if (target ? target - code->address < code->size : !instruction->slot) {
        return 0;
    }
    if (code->image) {
        return naming_string(copier->naming,
                             binary_target_name(code->image->binary, copier->disassembler, target,
                                                instruction->slot));
    }
    const RawCode *callee = target ? find_only_code(copier, target) : NULL;
    return callee ? name_generated(copier, callee)
                  : naming_string(copier->naming, target ? find_native_name(copier, target) : NULL);
}

/* ---- Copying ---- */

static CodeOrigin find_origin(const CodeCopier *copier, const CodeBytes *code, uint32_t offset) {
    if (code->image) {
        const SourceFrame frame = binary_line(code->image->binary, code->address + offset);
        return (CodeOrigin){.file = naming_native_file(copier->naming, code->image, frame.file),
                            .line = frame.line};
    }
    const CodePlace *places = NULL;
    const size_t count = code_site_places(naming_code(copier->naming, code->raw), offset, &places);
    const Location *inner = count > 0 ? &places[count - 1].location : &(Location){0};
    return (CodeOrigin){.function = inner->function,
                        .file = inner->file,
                        .line = inner->line,
                        .bytecode = inner->bytecode};
}

static void add_notes(CodeCopier *copier, const CodeBytes *code, CodeId id, uint32_t offset,
                      const MachineInstruction *instruction) {
    Profile *profile = copier->profile;
    const bool has_before =
        profile->code_places.count > 0 && ARRAY_LAST(&profile->code_places)->code == id;
    const CodeOrigin before = has_before ? *ARRAY_LAST(&profile->code_places) : (CodeOrigin){0};
    CodeOrigin origin = find_origin(copier, code, offset);
    origin.code = before.code;
    origin.offset = before.offset;
    if (memcmp(&origin, &before, sizeof origin) != 0) {
        origin.code = id;
        origin.offset = offset;
        ARRAY_PUSH(&profile->code_places, origin);
    }
    const StringId target = name_target(copier, code, instruction);
    if (target) {
        ARRAY_PUSH(&profile->code_targets, (CodeTarget){id, offset, target});
    }
}

static CodeId add_native_code(const CodeCopier *copier, const CodeBytes *code) {
    ARRAY_PUSH(&copier->profile->codes,
               (Code){.address = code->address,
                      .size = code->size,
                      .function = code->function,
                      .module = naming_module(copier->naming, code->image)});
    return copier->profile->codes.count - 1;
}

/* The disassembler is slow, and only what leads out of the code needs it. */
static MachineInstruction decode(const CodeCopier *copier, const CodeBytes *code, uint32_t offset) {
    const size_t size =
        copier->profile->recording.machine == ARCH_ELF_MACHINE
            ? arch_local_instruction((const uint8_t *)code->bytes, code->size, offset)
            : 0;
    return size ? (MachineInstruction){.size = size}
                : disassembler_decode(copier->disassembler, code->bytes + offset,
                                      code->size - offset, code->address + offset);
}

void code_copy_add(CodeCopier *copier, const CodeBytes *code, const ByteRanges *ranges) {
    Profile *profile = copier->profile;
    const CodeId id = code->image ? add_native_code(copier, code) : code->id;
    uint32_t offset = 0;
    ARRAY_EACH(range, ranges) {
        /* Only decoding from the code's start shows where instructions begin. */
        while (offset < range->start) {
            offset += decode(copier, code, offset).size;
        }
        const uint32_t start = offset;
        while (offset < range->end) {
            const MachineInstruction instruction = decode(copier, code, offset);
            add_notes(copier, code, id, offset, &instruction);
            offset += instruction.size;
        }
        ARRAY_PUSH(&profile->code_excerpts,
                   (CodeExcerpt){id, start, offset - start, profile->machine_code.count});
        bytes_append(&profile->machine_code, code->bytes + start, offset - start);
    }
}
