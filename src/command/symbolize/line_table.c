/* Section 6.2.4 of DWARF 5 has the header. Versions 2 to 4 have simpler lists of files. */
#include "symbolize/line_table.h"

#include <dwarf.h>

#include "base/file.h"
#include "base/memory.h"

LineSections line_sections_find(const ElfFile *file) {
    return (LineSections){.lines = elf_file_section(file, ".debug_line"),
                          .line_strings = elf_file_section(file, ".debug_line_str"),
                          .strings = elf_file_section(file, ".debug_str")};
}

/* Before version 5, directory 0 is the unit's own, and there is no file 0. */
static void read_old_lists(LineTable *table, DwarfReader *header) {
    ARRAY_PUSH(&table->directories, (LineFile){.name = table->unit_directory});
    ARRAY_PUSH(&table->files, (LineFile){0});
    for (const char *name = NULL; *(name = dwarf_reader_string(header));) {
        ARRAY_PUSH(&table->directories, (LineFile){.name = name});
    }
    for (const char *name = NULL; *(name = dwarf_reader_string(header));) {
        ARRAY_PUSH(&table->files,
                   (LineFile){.name = name, .directory = dwarf_reader_unsigned(header)});
        dwarf_reader_unsigned(header); /* its time */
        dwarf_reader_unsigned(header); /* its size */
    }
}

typedef struct Field {
    const char *text;
    uint64_t number;
} Field;

static Field read_indirect_string(DwarfReader *header, Span section) {
    DwarfReader strings = dwarf_reader_at(section, dwarf_reader_fixed(header, header->offset_size));
    const char *text = dwarf_reader_string(&strings);
    header->has_failed |= strings.has_failed;
    return (Field){.text = text};
}

static Field read_field(DwarfReader *header, const LineSections *sections, uint64_t form) {
    static const uint8_t sizes[] = {[DW_FORM_data1] = 1,
                                    [DW_FORM_data2] = 2,
                                    [DW_FORM_data4] = 4,
                                    [DW_FORM_data8] = 8,
                                    [DW_FORM_data16] = 16};
    switch (form) {
    case DW_FORM_string:
        return (Field){.text = dwarf_reader_string(header)};
    case DW_FORM_line_strp:
        return read_indirect_string(header, sections->line_strings);
    case DW_FORM_strp:
        return read_indirect_string(header, sections->strings);
    case DW_FORM_udata:
        return (Field){.number = dwarf_reader_unsigned(header)};
    case DW_FORM_block:
        dwarf_reader_take(header, dwarf_reader_unsigned(header));
        return (Field){0};
    default: {
        const uint8_t size = form < COUNT_OF(sizes) ? sizes[form] : 0;
        header->has_failed |= size == 0;
        return (Field){.number = dwarf_reader_fixed(header, size)};
    }
    }
}

/* A list starts with the meaning and the form of each of an entry's fields. */
static void read_list(LineFiles *list, DwarfReader *header, const LineSections *sections) {
    const uint64_t field_count = dwarf_reader_fixed(header, 1);
    const DwarfReader first_format = *header;
    for (uint64_t i = 0; i < 2 * field_count; i++) {
        dwarf_reader_unsigned(header);
    }
    const uint64_t count = dwarf_reader_unsigned(header);
    header->has_failed |= count > span_size(header->rest);
    while (list->count < count && !header->has_failed) {
        DwarfReader format = first_format;
        LineFile file = {0};
        for (uint64_t i = 0; i < field_count; i++) {
            const uint64_t meaning = dwarf_reader_unsigned(&format);
            const Field field = read_field(header, sections, dwarf_reader_unsigned(&format));
            file.name = meaning == DW_LNCT_path ? field.text : file.name;
            file.directory = meaning == DW_LNCT_directory_index ? field.number : file.directory;
        }
        ARRAY_PUSH(list, file);
    }
}

static void read_encoding(LineProgram *program, DwarfReader *header, uint64_t version) {
    program->instruction_size = (uint8_t)dwarf_reader_fixed(header, 1);
    /* The operations in an instruction, which matter only on VLIW processors, and is_stmt. */
    dwarf_reader_take(header, version >= 4 ? 2 : 1);
    program->line_base = (int8_t)dwarf_reader_fixed(header, 1);
    program->line_range = (uint8_t)dwarf_reader_fixed(header, 1);
    program->operand_counts = dwarf_reader_take(header, dwarf_reader_fixed(header, 1) - 1);
}

bool line_table_open(LineTable *table, const LineSections *sections, uint64_t offset,
                     const char *unit_directory) {
    DwarfReader section = dwarf_reader_at(sections->lines, offset);
    DwarfReader unit = dwarf_reader_unit(&section);
    const uint64_t version = dwarf_reader_fixed(&unit, 2);
    dwarf_reader_take(&unit, version >= 5 ? 2 : 0); /* the sizes of an address and a segment */
    const Span fields = dwarf_reader_take(&unit, dwarf_reader_fixed(&unit, unit.offset_size));
    DwarfReader header = {fields, unit.offset_size, unit.has_failed};
    *table = (LineTable){.unit_directory = unit_directory, .program.opcodes = unit.rest};
    read_encoding(&table->program, &header, version);
    if (version >= 5) {
        read_list(&table->directories, &header, sections);
        read_list(&table->files, &header, sections);
    } else {
        read_old_lists(table, &header);
    }
    if (header.has_failed || version < 2 || version > 5 || table->program.line_range == 0) {
        line_table_free(table);
        return false;
    }
    return true;
}

void line_table_free(LineTable *table) {
    ARRAY_EACH(file, &table->files)
        free(file->path);
    ARRAY_FREE(&table->files);
    ARRAY_FREE(&table->directories);
    line_program_free(&table->program);
    *table = (LineTable){0};
}

const char *line_table_path(LineTable *table, uint64_t file) {
    LineFile *entry = file < table->files.count ? &table->files.items[file] : NULL;
    if (entry && entry->name && !entry->path) {
        const char *base = table->unit_directory;
        const char *directory = entry->directory < table->directories.count
                                    ? table->directories.items[entry->directory].name
                                    : NULL;
        OWNED_STRING path = path_join(directory ? directory : "", entry->name);
        entry->path = path_join(base && base[0] == '/' ? base : "", path);
    }
    return entry ? entry->path : NULL;
}
