/*
 * What a host tells the `seam` command, so that the command can read its s7 from outside. The host
 * has one of these, alone in a section, which stripping leaves in place. It holds the offsets of
 * the host's own build, so the command needs to know no release of s7 and none of its options.
 */
#ifndef SEAM_S7_LAYOUT_H
#define SEAM_S7_LAYOUT_H

#include <stdint.h>

#define S7_LAYOUT_SECTION ".seam_s7"

/* Raise it when a field moves or changes its meaning. `format` and `version` never move. */
enum { S7_LAYOUT_FORMAT = 2 };

/* The words of an entry in s7's stack. */
enum { ENTRY_CODE, ENTRY_LET, ENTRY_ARGUMENTS, ENTRY_OPERATION, ENTRY_WORDS };

enum { S7_OPERATIONS_WITHOUT_LET = 6 };

typedef struct S7Range {
    uintptr_t start;
    uintptr_t end;
} S7Range;

typedef struct S7Layout {
    uint32_t format;
    char version[12];

    /* These two are all that changes as the host runs. */
    uintptr_t schemes_made;
    uintptr_t first_scheme;

    struct {
        uintptr_t eval, gc, long_jump;
        S7Range hot, cold;
    } code;

    /* Offsets in an s7_scheme. */
    struct {
        uint32_t let, operation, stack, stack_start, stack_end, file_names, jump_buffer, sort_slot;
    } scheme;

    /* Offsets in a cell. Its first word has its type in the low byte, and its flags. */
    struct {
        uint32_t slots, outlet, function, file, line, symbol_name, string, stack_elements;
    } cell;

    struct {
        uint8_t free, let, symbol, string, stack;
    } type;

    struct {
        uint64_t function_let, has_file, gensym;
    } flag;

    /* The operations of stack entries. */
    struct {
        uintptr_t eval_done, load_done; /* a call of eval returns at either */
        uintptr_t protect;              /* it keeps any object from the collector */
        S7Range reader;
        uintptr_t without_let[S7_OPERATIONS_WITHOUT_LET]; /* their let is stale, or is data */
    } operation;
} S7Layout;

#endif
