/*
 * One unit's table of source files and lines. libdw's reader decodes and sorts every row even to
 * give a file's name, and takes about 100 bytes of memory a row.
 */
#pragma once

#include "symbolize/elf_file.h"
#include "symbolize/line_program.h"

typedef struct LineSections {
    Span lines;
    Span line_strings;
    Span strings;
} LineSections;

typedef struct LineFile {
    const char *name;
    uint64_t directory;
    char *path; /* once it has been asked for */
} LineFile;

typedef ARRAY(LineFile) LineFiles;

/* A zeroed one is empty. */
typedef struct LineTable {
    const char *unit_directory; /* where it was compiled, or NULL */
    LineFiles directories;
    LineFiles files;
    LineProgram program;
} LineTable;

LineSections line_sections_find(const ElfFile *file);

/* Reads only the header. If that is damaged, it returns false and the table stays empty. */
bool line_table_open(LineTable *table, const LineSections *sections, uint64_t offset,
                     const char *unit_directory);
void line_table_free(LineTable *table);

/* It lasts as long as the table. NULL if there is no such file. */
const char *line_table_path(LineTable *table, uint64_t file);
