/* The text that a function ran from, and what it was compiled from if a source map says so. */
#pragma once

#include "capture/capture.h"
#include "naming/file_warnings.h"

typedef struct ScriptText ScriptText;

/* Start it as zero, but for the first two. */
typedef struct ScriptTexts {
    const Capture *capture;
    FileWarnings *warnings;
    Interner all;
} ScriptTexts;

typedef struct SourcePlace {
    Source *source;
    uint32_t line;
    bool is_original;
} SourcePlace;

/* NULL if the function has no text. */
ScriptText *script_texts_find(ScriptTexts *texts, const RawFunction *function);

/* The text that ran, or its file if that says the same. */
Source *script_text_source(ScriptTexts *texts, ScriptText *text);

static inline bool is_text_position(uint32_t line) {
    return line & SEAM_TEXT_POSITION(0);
}

/* Where a SEAM_TEXT_POSITION is: in an original file, or else in the text that ran. */
SourcePlace script_text_place(ScriptTexts *texts, ScriptText *text, uint32_t position);

/* The original of a function's name, which stands just before its position. NULL if it is unknown.
 */
const char *script_text_name(const ScriptText *text, uint32_t position, const char *name);

void script_texts_free(ScriptTexts *texts);
