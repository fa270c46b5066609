/*
 * Reads as much of a program's file as the kernel does to start it. For the files of this folder.
 */
#pragma once

#include <elf.h>
#include <stddef.h>

#include "loader/loader.h"

enum { EXECUTABLE_HEAD_SIZE = 1024 }; /* which usually holds all the headers */

typedef struct Executable {
    int fd;
    size_t head_size;
    union {
        char head[EXECUTABLE_HEAD_SIZE];
        Elf64_Ehdr elf;
    };
} Executable;

/* Close it only if this succeeds. */
bool executable_open(Executable *file, int directory, const char *path);
void executable_close(const Executable *file);

bool executable_is_elf(const Executable *file);

/* Whether it is ELF for the recorder's processor. The functions below need that. */
bool executable_is_native(const Executable *file);

/* Finds the first segment of a type. */
bool executable_segment(const Executable *file, uint32_t type, Elf64_Phdr *segment);

bool executable_read(const Executable *file, uint64_t offset, void *to, size_t size);

/* Whether it has a library's name, which tells a loader from a static program. */
bool executable_has_soname(const Executable *file);

/* Whether its dynamic strings include this one. It looks at as many as a loader has. */
bool executable_has_string(const Executable *file, const char *wanted);
