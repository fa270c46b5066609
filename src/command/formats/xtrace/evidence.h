/* Tests of a guess at a layout, against the records that it gives. */
#pragma once

#include "base/array.h"
#include "formats/xtrace/layout.h"

typedef ARRAY(XtraceRecord) XtraceRecords;

/* Whether what was taken for names is not just the start of the commands. */
bool xtrace_has_true_files(const XtraceRecords *records, bool may_be_empty);
bool xtrace_has_true_functions(const XtraceRecords *records, bool may_be_empty);

/* Whether the number that was read into `pid` behaves as a line, a depth or a process's id. */
bool xtrace_number_is_line(const XtraceRecords *records);
bool xtrace_number_is_depth(const XtraceRecords *records);
bool xtrace_number_is_pid(const XtraceRecords *records);

/* zsh ends each assignment with a space. */
bool xtrace_is_from_zsh(const XtraceRecords *records);

/* Whether most commands are words, and not the figures of some other format. */
bool xtrace_has_words(const XtraceRecords *records);

/* Whether they have enough of a shell's builtins and assignments to be no other program's log. */
bool xtrace_has_builtins(const XtraceRecords *records);
