#include "code.h"

#include <string.h>

#include "kit/cache.h"
#include "objects.h"

enum {
    CHUNK = 1024,
    PAGE_BYTES = 4096,
    LARGEST_FILE = 16 << 20, /* bounds the search from code that has no .eh_frame */
    LONGEST_LINK = 256,
    CALL = 0xe8,
    JUMP = 0xe9,
    ADDRESSING_MASK = 0xc7, /* of a ModRM byte */
    RELATIVE_TO_PC = 0x05,
};

/* What is remembered of an address: how far on each of these is. */
typedef enum Landmark { LANDMARK_ENTRY, LANDMARK_SECTION } Landmark;

#define NO_ENTRY UINT32_MAX

/* The CIE that starts the section, after its length: 32-bit relative addresses, and x86-64. */
static const uint8_t first_record[] = {0, 0, 0, 0, 1, 'z', 'R', 0, 1, 0x78, 0x10, 1};

typedef struct EntryHead {
    uint32_t length;
    uint32_t cie_distance; /* zero in a CIE */
    int32_t start;
    uint32_t code_length;
} EntryHead;

static bool read_entry(const Vm *vm, uintptr_t entry, EntryHead *head, GclCode *code) {
    if (!READ(vm->memory, entry, head)) {
        return false;
    }
    const uintptr_t start = entry + offsetof(EntryHead, start) + head->start;
    *code = (GclCode){.start = start, .end = start + head->code_length, .entry = entry};
    return true;
}

/* Goes through the functions of a file. Start with its section, and the rest zero. */
typedef struct Functions {
    uintptr_t section;
    uintptr_t next;
    GclCode code;
} Functions;

/* No mark ends a section: it ends where a record is not one of its own. */
static bool next_function(const Vm *vm, Functions *file) {
    EntryHead head;
    if (!file->next) {
        file->next =
            file->section + sizeof head.length + (uint32_t)read_word(vm->memory, file->section);
    }
    if (!read_entry(vm, file->next, &head, &file->code)) {
        return false;
    }
    file->next += sizeof head.length + head.length;
    return file->code.entry + sizeof head.length - head.cie_distance == file->section &&
           file->code.end <= file->section;
}

static uintptr_t find_section(const Vm *vm, uintptr_t pc) {
    enum { ALIGNMENT = 8, LENGTH_SIZE = 4 };
    const uintptr_t heap_end = read_word(vm->memory, vm->process->image.heap_end);
    uint8_t bytes[CHUNK + LENGTH_SIZE + sizeof first_record];
    for (uintptr_t at = pc & -(uintptr_t)ALIGNMENT; at < heap_end && at < pc + LARGEST_FILE;
         at += CHUNK) {
        const size_t size = heap_end - at < sizeof bytes ? heap_end - at : sizeof bytes;
        if (!vm->memory->read(vm->memory, at, bytes, size)) {
            return 0;
        }
        for (size_t i = LENGTH_SIZE; i + sizeof first_record <= size; i += ALIGNMENT) {
            if (memcmp(bytes + i, first_record, sizeof first_record) == 0) {
                return at + i - LENGTH_SIZE;
            }
        }
    }
    return 0;
}

static uintptr_t search_section(const Vm *vm, uintptr_t section, uintptr_t pc) {
    for (Functions file = {.section = section}; section && next_function(vm, &file);) {
        if (file.code.start <= pc && pc < file.code.end) {
            return file.code.entry;
        }
    }
    return 0;
}

static uint64_t key_of(const Vm *vm, Landmark landmark, uintptr_t address) {
    return KEY((uintptr_t)first_record + landmark, address, vm->process->epoch);
}

/* Other code of the same page is likely to be of the same file. */
static uintptr_t search_entry(const Vm *vm, uintptr_t pc) {
    const uintptr_t page = pc & -(uintptr_t)PAGE_BYTES;
    const uint32_t distance = seam_recall(key_of(vm, LANDMARK_SECTION, page));
    const uintptr_t entry = distance ? search_section(vm, page + distance, pc) : 0;
    if (entry || pc < read_word(vm->memory, vm->process->image.heap_start)) {
        return entry;
    }
    const uintptr_t section = find_section(vm, pc);
    const uintptr_t found = search_section(vm, section, pc);
    seam_remember(key_of(vm, LANDMARK_SECTION, page), found ? (uint32_t)(section - page) : 0);
    return found;
}

static uint32_t measure_to_entry(const Vm *vm, uintptr_t pc) {
    const uintptr_t entry = search_entry(vm, pc);
    return entry ? (uint32_t)(entry - pc) : NO_ENTRY;
}

static uintptr_t find_entry(const Vm *vm, uintptr_t pc) {
    const uint32_t distance = CACHED(key_of(vm, LANDMARK_ENTRY, pc), measure_to_entry(vm, pc));
    return distance == NO_ENTRY ? 0 : pc + distance;
}

bool gcl_code_at(const Vm *vm, uintptr_t pc, GclCode *code) {
    const uintptr_t entry = find_entry(vm, pc);
    EntryHead head;
    return entry && read_entry(vm, entry, &head, code) && code->start <= pc && pc < code->end &&
           code->end <= entry && head.code_length < LARGEST_FILE;
}

bool gcl_unwind(const SeamWalk *walk, SeamCaller *caller, void *context) {
    const Vm *vm = &(Vm){walk->memory, context};
    GclCode code;
    const uintptr_t pc = walk->native[walk->native_count - 1].pc;
    caller->entry = vm->process->is_ready && gcl_code_at(vm, pc, &code) ? code.entry : 0;
    caller->entry_version = vm->process->epoch;
    return caller->entry != 0;
}

uint64_t gcl_code_hash(const Vm *vm, const GclCode *code) {
    uint64_t hash = code->end;
    /* The last word may run into what follows, which is part of the same block. */
    for (uintptr_t at = code->start; at < code->end; at += sizeof hash) {
        hash = seam_key_add(hash, read_word(vm->memory, at));
    }
    return hash;
}

/* What the 32 bits at `address` do with `target`, going by the byte before them. */
static GclUse classify_operand(const uint8_t *operand, uintptr_t address, uintptr_t target) {
    int32_t value = 0;
    memcpy(&value, operand, sizeof value);
    if (address + sizeof value + value != target) {
        return (uintptr_t)value == target ? GCL_REFERRED_TO : GCL_UNUSED;
    }
    if (operand[-1] == CALL || operand[-1] == JUMP) {
        return GCL_CALLED;
    }
    return (operand[-1] & ADDRESSING_MASK) == RELATIVE_TO_PC ? GCL_REFERRED_TO : GCL_UNUSED;
}

static GclUse find_use(const Vm *vm, const GclCode *code, uintptr_t target) {
    uint8_t bytes[CHUNK + sizeof(int32_t)];
    for (uintptr_t at = code->start; at < code->end; at += CHUNK) {
        const size_t size = code->end - at < sizeof bytes ? code->end - at : sizeof bytes;
        if (!vm->memory->read(vm->memory, at, bytes, size)) {
            break;
        }
        for (size_t i = 1; i + sizeof(int32_t) <= size; i++) {
            const GclUse use = classify_operand(bytes + i, at + i, target);
            if (use != GCL_UNUSED) {
                return use;
            }
        }
    }
    return GCL_UNUSED;
}

bool gcl_code_is_link(const Vm *vm, const GclCode *code) {
    bool is_link = false;
    for (size_t i = 0; i < COUNT(vm->process->image.linkers); i++) {
        is_link = is_link || (code->end - code->start <= LONGEST_LINK &&
                              find_use(vm, code, vm->process->image.linkers[i]) == GCL_CALLED);
    }
    return is_link;
}

bool gcl_code_checks_stack(const Vm *vm, const GclCode *code) {
    return find_use(vm, code, vm->process->image.stack_limit) != GCL_UNUSED;
}

/* A lambda that closes over nothing is made once, and kept among its file's constants. */
static uintptr_t find_constant(const Vm *vm, uintptr_t section, uintptr_t start) {
    uintptr_t text_end = 0;
    for (Functions file = {.section = section}; next_function(vm, &file);) {
        text_end = file.code.end > text_end ? file.code.end : text_end;
    }
    const uintptr_t heap_end = read_word(vm->memory, vm->process->image.heap_end);
    for (uintptr_t at = section - sizeof at; at >= text_end && section - at < LARGEST_FILE;
         at -= sizeof at) {
        const uintptr_t object = read_word(vm->memory, at);
        GclCompiled function;
        if (object < heap_end && gcl_read_compiled(vm, object, &function) &&
            function.code == start) {
            return at;
        }
    }
    return 0;
}

GclUse gcl_code_user(const Vm *vm, const GclCode *code, GclCode *user, size_t *work) {
    EntryHead head;
    GclUse found = GCL_UNUSED;
    if (!read_entry(vm, code->entry, &head, user)) {
        return found;
    }
    const uintptr_t section = code->entry + sizeof head.length - head.cie_distance;
    const uintptr_t constant = find_constant(vm, section, code->start);
    for (Functions file = {.section = section}; next_function(vm, &file);) {
        const GclCode other = file.code;
        const size_t length = other.end - other.start;
        if (other.start == code->start || (found && length >= user->end - user->start)) {
            continue;
        }
        const GclUse use = find_use(vm, &other, constant ? constant : code->start);
        *work += length;
        if (use != GCL_UNUSED) {
            found = use;
            *user = other;
        }
    }
    return found;
}
