/* What a binary's symbols and DWARF say of one address. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/array.h"
#include "base/memory.h"

/* The strings last as long as the Binary. What is unknown is NULL or zero. */
typedef struct SourceFrame {
    const char *name;
    const char *signature; /* with its parameters, where only that tells overloads apart */
    const char *note;      /* to go with the name, if the code is also that of other functions */
    const char *function_file;
    uint32_t function_line;
    const char *file;
    uint32_t line;
    bool is_wrapper; /* as in SourceName */
} SourceFrame;

typedef ARRAY(SourceFrame) SourceFrames;

/* A named frame's name with its note. The caller frees it. */
static inline char *source_frame_title(const SourceFrame *frame) {
    return frame->note ? memory_format("%s (%s)", frame->name, frame->note)
                       : memory_format("%s", frame->name);
}
