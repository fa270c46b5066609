/*
 * A static library cannot be preloaded over, so each of its public functions is one jump through a
 * variable: to its own code, which the build has renamed seam_own_..., or to `seam record`'s.
 * The build lists the headers' functions in SEAM_FUNCTIONS.
 */
#include "library/forward.h"

#include "arch/arch.h"
#include "seam_functions.h"

#define DEFINE(name)                                                                         \
    extern void seam_own_##name(void);                                                       \
    __attribute__((used)) static void (*target_##name)(void) __asm__("seam_target_" #name) = \
        seam_own_##name;                                                                     \
    __asm__(".pushsection .text\n.p2align 4\n.globl seam_" #name "\n.type seam_" #name       \
            ", %function\nseam_" #name ":\n.cfi_startproc\n" ARCH_JUMP_THROUGH(              \
                "seam_target_" #name) ".cfi_endproc\n.size seam_" #name ", . - seam_" #name  \
                                      "\n.popsection");

SEAM_FUNCTIONS(DEFINE)

static void redirect(void (**target)(void), void *function) {
    if (function) {
        *target = (void (*)(void))function;
    }
}

void library_forward(const SeamModule *module, SymbolFinder *find) {
#define REDIRECT(name) redirect(&target_##name, find(module, "seam_" #name));
    SEAM_FUNCTIONS(REDIRECT)
}
