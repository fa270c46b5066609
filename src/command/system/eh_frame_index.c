#include "system/eh_frame_index.h"

#include <unistd.h>

#include "walk/dwarf.h"
#include "walk/eh_frame.h"

typedef struct Head {
    uint8_t version;
    uint8_t section_encoding;
    uint8_t count_encoding;
    uint8_t row_encoding;
    int32_t section; /* which the unwinder does not use */
    int32_t count;
} Head;

typedef struct Row {
    uintptr_t function;
    uintptr_t entry;
} Row;

typedef ARRAY(Row) Rows;

static int compare_rows(const void *left, const void *right, void *context) {
    (void)context;
    return COMPARE(((const Row *)left)->function, ((const Row *)right)->function);
}

static Rows list_entries(const SeamMemory *memory, GElf_Shdr section) {
    Rows rows = {0};
    struct {
        uint32_t length;
        uint32_t common; /* zero in a CIE */
    } record;
    for (uintptr_t at = section.sh_addr;
         at - section.sh_addr < section.sh_size && memory->read(memory, at, &record, sizeof record);
         at += sizeof record.length + record.length) {
        FrameEntry entry = {0};
        if (record.length > 0 && record.common) {
            eh_frame_read(memory, at, 0, &entry); /* it finds the bounds, which do not cover zero */
        }
        if (entry.start && entry.end > entry.start) {
            ARRAY_PUSH(&rows, (Row){entry.start, at});
        }
    }
    ARRAY_SORT(&rows, compare_rows, NULL);
    return rows;
}

uintptr_t eh_frame_index_make(MappedFile *file, const SeamMemory *memory) {
    if (file->eh_frame_index_address) {
        return file->eh_frame_index_address;
    }
    Rows rows = list_entries(memory, elf_section_named(file->elf, ".eh_frame"));
    const size_t size = sizeof(Head) + rows.count * sizeof(int32_t[2]);
    const uintptr_t page = (uintptr_t)getpagesize();
    const uintptr_t lowest = file->loads.items[0].p_vaddr & -page;
    if (rows.count > 0 && size + page <= lowest) {
        const uintptr_t address = file->eh_frame_index_address = (lowest - size) & -page;
        const Head head = {1, EH_PE_SDATA4,       EH_PE_SDATA4, EH_PE_DATAREL | EH_PE_SDATA4,
                           0, (int32_t)rows.count};
        bytes_append(&file->eh_frame_index, &head, sizeof head);
        ARRAY_EACH(row, &rows) {
            const int32_t offsets[] = {(int32_t)(row->function - address),
                                       (int32_t)(row->entry - address)};
            bytes_append(&file->eh_frame_index, offsets, sizeof offsets);
        }
    }
    ARRAY_FREE(&rows);
    return file->eh_frame_index_address;
}
