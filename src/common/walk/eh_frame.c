#include "walk/eh_frame.h"

#include "walk/dwarf.h"

/* A row of the search table. Both fields count from the start of .eh_frame_hdr. */
typedef struct TableRow {
    int32_t function;
    int32_t entry;
} TableRow;

uintptr_t eh_frame_search(const SeamMemory *memory, uintptr_t header, uintptr_t pc) {
    Cursor cursor = {.memory = memory, .at = header, .end = header ? UINTPTR_MAX : 0};
    const uint64_t version = cursor_unsigned(&cursor, 1);
    const unsigned section_encoding = cursor_unsigned(&cursor, 1);
    const unsigned count_encoding = cursor_unsigned(&cursor, 1);
    const unsigned row_encoding = cursor_unsigned(&cursor, 1);
    cursor_pointer(&cursor, section_encoding);
    uintptr_t high = cursor_pointer(&cursor, count_encoding);
    if (cursor.failed || version != 1 || row_encoding != (EH_PE_DATAREL | EH_PE_SDATA4)) {
        return 0;
    }

    uintptr_t found = 0;
    for (uintptr_t low = 0; low < high;) {
        const uintptr_t middle = low + (high - low) / 2;
        TableRow row;
        if (!memory->read(memory, cursor.at + middle * sizeof row, &row, sizeof row)) {
            return 0;
        }
        if (header + row.function <= pc) {
            found = header + row.entry;
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return found;
}

/* A cursor over the body of the CIE or FDE at `address`. */
static Cursor open_record(const SeamMemory *memory, uintptr_t address) {
    enum { LONGEST_RECORD = 16 << 20 }; /* bounds the time that a damaged length can cost */
    Cursor cursor = {.memory = memory, .at = address, .end = UINTPTR_MAX};
    const uint64_t length = cursor_unsigned(&cursor, 4);
    cursor.end = cursor.at + length;
    cursor.failed |= length > LONGEST_RECORD;
    return cursor;
}

/* Reads the data that each letter after the "z" of an augmentation string announces. */
static void read_augmentation(Cursor letters, Cursor data, FrameEntry *entry) {
    cursor_uleb(&data);
    for (;;) {
        switch (cursor_unsigned(&letters, 1)) {
        case 'R':
            entry->pointer_encoding = cursor_unsigned(&data, 1);
            break;
        case 'P':
            cursor_pointer(&data, cursor_unsigned(&data, 1) & EH_PE_FORMAT_MASK);
            break;
        case 'L':
            cursor_unsigned(&data, 1);
            break;
        case 'S':
            entry->is_signal_frame = true;
            break;
        case 'B': /* AArch64's second signing key, and its tagged stacks, have no data */
        case 'G':
            break;
        default:
            return;
        }
    }
}

static bool read_cie(const SeamMemory *memory, uintptr_t address, FrameEntry *entry) {
    Cursor cursor = open_record(memory, address);
    const uint64_t id = cursor_unsigned(&cursor, 4);
    const uint64_t version = cursor_unsigned(&cursor, 1);
    const uint64_t first_letter = cursor_unsigned(&cursor, 1);
    const Cursor letters = cursor;
    if (id != 0 || (version != 1 && version != 3) || (first_letter && first_letter != 'z')) {
        return false;
    }
    for (uint64_t letter = first_letter; letter;) {
        letter = cursor_unsigned(&cursor, 1);
    }

    *entry = (FrameEntry){.has_augmentation_data = first_letter == 'z'};
    entry->code_alignment = cursor_uleb(&cursor);
    entry->data_alignment = cursor_sleb(&cursor);
    entry->return_register = version == 1 ? cursor_unsigned(&cursor, 1) : cursor_uleb(&cursor);
    if (entry->has_augmentation_data) {
        read_augmentation(letters, cursor, entry);
        cursor_skip_block(&cursor);
    }
    entry->initial_instructions = cursor;
    return !cursor.failed;
}

bool eh_frame_read(const SeamMemory *memory, uintptr_t address, uintptr_t pc, FrameEntry *entry) {
    if (!address) {
        return false;
    }
    Cursor cursor = open_record(memory, address);
    const uintptr_t cie_field = cursor.at;
    const uint64_t cie_distance = cursor_unsigned(&cursor, 4);
    if (cursor.failed || !read_cie(memory, cie_field - cie_distance, entry)) {
        return false;
    }

    entry->start = cursor_pointer(&cursor, entry->pointer_encoding);
    entry->end =
        entry->start + cursor_pointer(&cursor, entry->pointer_encoding & EH_PE_FORMAT_MASK);
    if (entry->has_augmentation_data) {
        cursor_skip_block(&cursor);
    }
    entry->instructions = cursor;
    return !cursor.failed && entry->start <= pc && pc < entry->end;
}
