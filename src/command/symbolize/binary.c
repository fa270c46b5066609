#include "symbolize/binary.h"

#include <stdio.h>

#include "base/memory.h"
#include "symbolize/contents.h"
#include "symbolize/debug_frames.h"
#include "symbolize/demangle.h"
#include "symbolize/shared_code.h"
#include "symbolize/symbols.h"

struct Binary {
    ElfFile file;
    DebugFile debug_file;
    const ElfFile *symbol_file; /* the first, or the second's separate one */
    char *build_id;
    Symbols symbols;
    DebugFrames debug;
    Interner source_names; /* from a function's name to its SourceName */
    Interner names;        /* from a Symbol's pointer to its SymbolNames */
    Imports imports;       /* once one is needed */
};

/* Demangling is slow, and thousands of a template's instances may share their code. */
typedef struct SymbolNames {
    const char *name;
    const char *signature;
    const char *note;
    bool has_signature;
    bool has_note;
} SymbolNames;

char *build_id_format(const uint8_t *bytes, size_t size) {
    char *text = memory_allocate(2 * size + 1, 1);
    for (size_t i = 0; i < size; i++) {
        snprintf(text + 2 * i, 3, "%02x", bytes[i]);
    }
    return text;
}

Binary *binary_open(ElfFile file, const char *path) {
    const Span build_id = elf_file_build_id(&file);
    Binary *binary = memory_allocate(1, sizeof *binary);
    *binary =
        (Binary){.file = file,
                 .debug_file = debug_file_open(&file, path),
                 .build_id = build_id_format((const uint8_t *)build_id.start, span_size(build_id)),
                 .names = INTERNER_OF(SymbolNames),
                 .source_names = INTERNER_OF(SourceName)};
    const ElfFile *separate = &binary->debug_file.separate;
    binary->symbol_file = elf_file_find_section(separate, ".symtab") ? separate : &binary->file;
    symbols_load(&binary->symbols, binary->symbol_file);
    binary->debug = debug_frames_load(&binary->debug_file);
    return binary;
}

void binary_close(Binary *binary) {
    if (!binary) {
        return;
    }
    INTERNER_EACH(id, &binary->source_names) {
        const SourceName *source = interner_at(&binary->source_names, id);
        free(source->name);
        free(source->signature);
    }
    interner_free(&binary->source_names);
    interner_free(&binary->names);
    ARRAY_FREE(&binary->imports);
    debug_frames_free(&binary->debug);
    symbols_free(&binary->symbols);
    debug_file_close(&binary->debug_file);
    elf_file_close(&binary->file);
    free(binary->build_id);
    free(binary);
}

const char *binary_problem(const Binary *binary) {
    return binary->debug_file.problem;
}

const char *binary_build_id(const Binary *binary) {
    return binary->build_id;
}

SourceFrame binary_line(Binary *binary, uint64_t address) {
    return debug_frames_line(&binary->debug, address);
}

/* What the ELF headers say of code that has no symbol. */
static const char *structural_name(const Binary *binary, uint64_t address,
                                   uint64_t function_start) {
    GElf_Ehdr header;
    GElf_Phdr segment;
    if (contents_is_plt(binary->file.elf, address)) {
        return "(plt)";
    }
    if (!function_start || !gelf_getehdr(binary->file.elf, &header) ||
        header.e_entry != function_start) {
        return NULL;
    }
    /* Old linkers give a library an entry point too: whatever function comes first. */
    for (int i = 0; gelf_getphdr(binary->file.elf, i, &segment); i++) {
        if (segment.p_type == PT_INTERP) {
            return "_start";
        }
    }
    return NULL;
}

static SymbolNames *find_names(Binary *binary, const Symbol *symbol) {
    SymbolNames *names = interner_put(&binary->names, &symbol, sizeof(Symbol *));
    if (!names->name) {
        names->name = debug_frames_keep(&binary->debug, symbol_name(symbol->name));
    }
    return names;
}

/* Adds what its symbol tells to what DWARF has told of a function. */
static void add_symbol(Binary *binary, const Symbol *symbol, SourceFrame *frame) {
    SymbolNames *names = find_names(binary, symbol);
    const bool is_described = frame->function_line && frame->name;
    if (!names->has_note) {
        names->note = debug_frames_keep(
            &binary->debug, shared_code_note(binary->symbol_file, &binary->symbols, symbol,
                                             is_described ? frame->name : names->name));
        names->has_note = true;
    }
    frame->note = names->note;
    /*
     * An exported name is the one that callers know. Any other must agree with inlined copies, and
     * that of shared code with its lines.
     */
    if (!is_described || (symbol->is_global && !symbol_is_mangled(symbol->name) && !frame->note)) {
        frame->name = names->name;
    }
    if (frame->function_file) {
        return;
    }
    if (!names->has_signature && !frame->note) {
        names->signature =
            debug_frames_keep(&binary->debug, symbol_signature(symbol->name, names->name));
        names->has_signature = true;
    }
    frame->signature = names->signature;
    frame->function_file = symbol->file;
}

static void apply_source_name(Binary *binary, SourceFrame *frame) {
    const uint32_t known = interner_count(&binary->source_names);
    SourceName *source = interner_put(&binary->source_names, frame->name, strlen(frame->name));
    if (interner_count(&binary->source_names) > known) {
        *source = symbol_source_name(frame->name, &binary->symbols);
    }
    if (source->name) {
        frame->name = source->name;
        frame->signature = source->signature;
        frame->is_wrapper = source->is_wrapper;
        /* Each part starts on another line of the generated C, which would keep them apart. */
        frame->function_line = source->has_parts ? 0 : frame->function_line;
    }
}

void binary_resolve(Binary *binary, uint64_t address, uint64_t function_start,
                    SourceFrames *frames) {
    debug_file_limit_memory(&binary->debug_file);
    debug_frames_find(&binary->debug, address, frames);
    SourceFrame *outer = &frames->items[0];
    const Symbol *symbol = symbols_find(&binary->symbols, address, function_start);
    if (symbol && symbol->size == 0 && contents_is_plt(binary->file.elf, address)) {
        symbol = NULL; /* _init, which comes just before */
    }
    if (symbol) {
        add_symbol(binary, symbol, outer);
    }
    if (!outer->name) {
        outer->name = structural_name(binary, address, function_start);
    }
    ARRAY_EACH(frame, frames) {
        if (frame->name) {
            apply_source_name(binary, frame);
        }
    }
}

const char *binary_function_code(Binary *binary, uint64_t start, size_t *size) {
    const Symbol *symbol = symbols_find(&binary->symbols, start, start);
    uint64_t length = contents_function_size(binary->file.elf, start);
    if (length == 0 && symbol && symbol->start == start) {
        length = symbol->size;
    }
    const char *bytes = contents_at(binary->file.elf, start, size);
    *size = MIN(*size, length);
    return *size > 0 ? bytes : NULL;
}

/* An entry of the PLT ends in a jump through its slot. */
static uint64_t find_plt_slot(const Binary *binary, Disassembler *disassembler, uint64_t address) {
    enum { LONGEST_ENTRY = 6 }; /* in instructions: AArch64's, with branch protection */
    for (int i = 0; i < LONGEST_ENTRY; i++) {
        size_t size = 0;
        const char *bytes = contents_at(binary->file.elf, address, &size);
        if (!bytes) {
            break;
        }
        const MachineInstruction next = disassembler_decode(disassembler, bytes, size, address);
        if (next.slot) {
            return next.slot;
        }
        address += next.size;
    }
    return 0;
}

static const char *find_import(Binary *binary, uint64_t slot) {
    if (!binary->imports.items) {
        binary->imports = contents_imports(binary->file.elf);
    }
    const char *name = contents_import(binary->file.elf, &binary->imports, slot);
    return name ? debug_frames_keep(&binary->debug, symbol_name(name)) : NULL;
}

const char *binary_target_name(Binary *binary, Disassembler *disassembler, uint64_t target,
                               uint64_t slot) {
    if (target && contents_is_plt(binary->file.elf, target)) {
        slot = find_plt_slot(binary, disassembler, target);
    }
    if (slot) {
        return find_import(binary, slot);
    }
    const Symbol *symbol = symbols_find(&binary->symbols, target, target);
    return symbol ? find_names(binary, symbol)->name : NULL;
}
