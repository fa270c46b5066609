/* What DWARF says of an address: its function, those inlined there, and their lines. */
#pragma once

#include "base/interner.h"
#include "symbolize/debug_index.h"
#include "symbolize/line_table.h"
#include "symbolize/source_frame.h"

typedef struct DebugFrames {
    DebugIndex index;
    Interner strings;
    Interner functions;   /* from an entry's address to its SourceFrame */
    Interner line_tables; /* by their unit's entry */
    LineSections line_sections;
    LineSections supplement_line_sections;
} DebugFrames;

/* A module without debug information has nothing at any address. */
DebugFrames debug_frames_load(DebugFile *file);
void debug_frames_free(DebugFrames *debug);

/* As binary_resolve and binary_line, but without the symbol table. */
void debug_frames_find(DebugFrames *debug, uint64_t address, SourceFrames *frames);
SourceFrame debug_frames_line(DebugFrames *debug, uint64_t address);

/* Takes over an allocated string, or NULL, and keeps it for as long as the frames' own. */
const char *debug_frames_keep(DebugFrames *debug, char *text);
