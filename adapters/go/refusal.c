/* Every recorded process runs this as it starts, so it reads only what ld.so has just read. */
#include "refusal.h"

#include <string.h>
#include <sys/auxv.h>

#include "kit/hooks.h"
#include "recognize.h"

/* The owner of the note that has Go's own build id, as it is padded. */
static const char owner[] = "Go\0";

static bool has_note(const char *notes, size_t size, size_t alignment) {
    const size_t padding = alignment == 8 ? 7 : 3;
    for (size_t at = 0; at + sizeof(ElfW(Nhdr)) + sizeof owner <= size;) {
        const ElfW(Nhdr) *note = (const ElfW(Nhdr) *)(notes + at);
        if (note->n_namesz == sizeof owner && memcmp(note + 1, owner, sizeof owner) == 0) {
            return true;
        }
        at = (at + sizeof *note + note->n_namesz + padding) & ~padding;
        at = (at + note->n_descsz + padding) & ~padding;
    }
    return false;
}

/* A reproducible build may leave the note out. */
bool go_refuses_recorder(void) {
    const ElfW(Phdr) *segments = (const ElfW(Phdr) *)getauxval(AT_PHDR);
    for (size_t i = getauxval(AT_PHNUM); i-- > 0;) {
        if (segments[i].p_type == PT_NOTE &&
            has_note((const char *)(_r_debug.r_map->l_addr + segments[i].p_vaddr),
                     segments[i].p_memsz, segments[i].p_align)) {
            return true;
        }
    }
    const SeamModule program = program_module();
    return seam_module_symbol(&program, GO_CGO_EXPORT) != NULL;
}
