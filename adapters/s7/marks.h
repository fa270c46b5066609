/*
 * The bounds of this unit's machine code, which tell s7 from the application around it. The
 * compiler writes top-level assembly before any function, and subsection 1 follows them all.
 */
#ifndef SEAM_S7_MARKS_H
#define SEAM_S7_MARKS_H

#define BOUND_SECTION(section, name)                                                            \
    __asm__(".pushsection " section ",\"ax\",@progbits\n.L" #name "_start:\n.subsection 1\n"    \
            ".L" #name "_end:\n.popsection");                                                   \
    extern const char name##_start[] __asm__(".L" #name "_start")                               \
        __attribute__((visibility("hidden")));                                                  \
    extern const char name##_end[] __asm__(".L" #name "_end") __attribute__((visibility("hidde" \
                                                                                        "n")))

BOUND_SECTION(".text", seam_s7_hot);
BOUND_SECTION(".text.unlikely", seam_s7_cold);

#endif
