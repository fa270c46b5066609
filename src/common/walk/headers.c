#include "walk/headers.h"

#include <link.h>
#include <string.h>

static void read_build_id_note(const SeamMemory *memory, const ElfW(Phdr) * segment,
                               WireModule *module) {
    const size_t padding = segment->p_align == 8 ? 7 : 3;
    const uintptr_t start = module->bias + segment->p_vaddr;
    struct {
        ElfW(Nhdr) head;
        char owner[sizeof ELF_NOTE_GNU];
    } note;
    for (uintptr_t at = start; at + sizeof note <= start + segment->p_memsz &&
                               memory->read(memory, at, &note, sizeof note);) {
        const uintptr_t content = (at + sizeof note.head + note.head.n_namesz + padding) & ~padding;
        if (note.head.n_type == NT_GNU_BUILD_ID && note.head.n_descsz <= WIRE_MAX_BUILD_ID &&
            memcmp(note.owner, ELF_NOTE_GNU, sizeof note.owner) == 0 &&
            memory->read(memory, content, module->build_id, note.head.n_descsz)) {
            module->build_id_size = note.head.n_descsz;
            return;
        }
        at = (content + note.head.n_descsz + padding) & ~padding;
    }
}

bool headers_read(const SeamMemory *memory, uintptr_t start, WireModule *module,
                  UnwindModule *extent) {
    ElfW(Ehdr) header;
    ElfW(Phdr) segment;
    if (!memory->read(memory, start, &header, sizeof header) ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0) {
        return false;
    }
    module->machine = header.e_machine;
    /* The loaded segments come first and in order, apart from two that are of no use here. */
    extent->start = extent->end = start;
    for (size_t i = 0;
         i < header.e_phnum && memory->read(memory, start + header.e_phoff + i * sizeof segment,
                                            &segment, sizeof segment);
         i++) {
        if (segment.p_type == PT_LOAD) {
            module->bias =
                extent->end == start ? start + segment.p_offset - segment.p_vaddr : module->bias;
            extent->end = module->bias + segment.p_vaddr + segment.p_memsz;
        } else if (segment.p_type == PT_GNU_EH_FRAME) {
            extent->eh_frame_hdr = module->bias + segment.p_vaddr;
        } else if (segment.p_type == PT_NOTE && module->build_id_size == 0) {
            read_build_id_note(memory, &segment, module);
        }
    }
    return true;
}
