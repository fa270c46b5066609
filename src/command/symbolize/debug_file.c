#include "symbolize/debug_file.h"

#include <dwarf.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "symbolize/debug_package.h"
#include "symbolize/debug_search.h"
#include "symbolize/debug_sections.h"

#define UNREADABLE                                                                         \
    "no lines or inlined functions: the debug information is damaged, or compressed with " \
    "neither zlib nor zstd. Build it again, without compression."
#define STALE                                                                                  \
    "no lines or inlined functions: the separate debug file is from another build. Make that " \
    "again, with `objcopy --only-keep-debug`."
#define NO_SUPPLEMENT                                                                        \
    "no lines or inlined functions: dwz has moved some debug information to a file that is " \
    "missing or from another build. Put back the one that .gnu_debugaltlink or .debug_sup names."
#define NO_SPLIT_UNIT                                                                            \
    "no inlined functions in some of the code: a .dwo file of its split DWARF is missing or "    \
    "from another build. Put the .dwo files or a .dwp file beside the binary, or build without " \
    "-gsplit-dwarf."

/* Makes a file that is only read for its DWARF readable. On failure it is closed. */
static bool unpack_in_place(ElfFile *file) {
    if (file->elf && debug_sections_need_unpacking(file)) {
        const ElfFile unpacked = debug_sections_unpack(file);
        elf_file_close(file);
        *file = unpacked;
    }
    return file->elf != NULL;
}

static Dwarf *begin_dwarf(const ElfFile *file) {
    return dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
}

/* Skeletons keep their addresses in .debug_addr. Without one, no unit need be read. */
static bool has_skeletons(const ElfFile *file, Dwarf *dwarf) {
    if (!elf_file_find_section(file, ".debug_addr")) {
        return false;
    }
    uint8_t type = 0;
    for (Dwarf_CU *at = NULL;
         type != DW_UT_skeleton && dwarf_get_units(dwarf, at, &at, NULL, &type, NULL, NULL) == 0;) {
    }
    return type == DW_UT_skeleton;
}

static void load_dwarf(DebugFile *debug, const ElfFile *file) {
    if (!debug_search_supplement(file, debug->path, &debug->supplement)) {
        debug->problem = NO_SUPPLEMENT;
        return;
    }
    debug->dwarf = debug_sections_need_unpacking(file) ? NULL : begin_dwarf(file);
    /* Skeletons are unpacked for the sake of link_split_unit, which writes to their strings. */
    if (!debug->dwarf || has_skeletons(file, debug->dwarf)) {
        dwarf_end(debug->dwarf);
        debug->unpacked = debug_sections_unpack(file);
        debug->dwarf = debug->unpacked.elf ? begin_dwarf(&debug->unpacked) : NULL;
    }
    if (!debug->dwarf) {
        debug->problem = UNREADABLE;
        return;
    }
    debug->sections = debug->unpacked.elf ? debug->unpacked : *file;
    if (unpack_in_place(&debug->supplement)) {
        debug->supplement_dwarf = begin_dwarf(&debug->supplement);
        dwarf_setalt(debug->dwarf, debug->supplement_dwarf);
    }
}

DebugFile debug_file_open(const ElfFile *binary, const char *path) {
    const DebugSearch search =
        debug_search_has_dwarf(binary) ? (DebugSearch){0} : debug_search_separate(binary, path);
    DebugFile debug = {.binary_path = memory_format("%s", path),
                       .path = search.path ? search.path : memory_format("%s", path),
                       .separate = search.file};
    const ElfFile *file = debug.separate.elf ? &debug.separate : binary;
    if (debug_search_has_dwarf(file)) {
        load_dwarf(&debug, file);
    } else if (search.has_seen_stale) {
        debug.problem = STALE;
    }
    return debug;
}

void debug_file_close(DebugFile *debug) {
    dwarf_end(debug->dwarf);
    dwarf_end(debug->supplement_dwarf);
    elf_file_close(&debug->separate);
    elf_file_close(&debug->unpacked);
    elf_file_close(&debug->supplement);
    elf_file_close(&debug->package);
    free(debug->binary_path);
    free(debug->path);
}

void debug_file_limit_memory(DebugFile *debug) {
    enum { FAULTS_PER_RELEASE = 512 }; /* a fault usually maps 64 kB */
    static const char *const largest[] = {".debug_info", ".debug_line", ".debug_str",
                                          ".debug_ranges", ".debug_rnglists"};
    struct rusage usage;
    if (!elf_file_is_on_disk(&debug->sections) || getrusage(RUSAGE_THREAD, &usage) != 0) {
        return;
    }
    const long faults = usage.ru_minflt + usage.ru_majflt;
    if (labs(faults - debug->faults_at_release) >= FAULTS_PER_RELEASE) {
        for (size_t i = 0; i < COUNT_OF(largest); i++) {
            elf_file_release(&debug->sections, largest[i]);
        }
        debug->faults_at_release = faults;
    }
}

/* ---- Split DWARF ---- */

static bool open_beside(const char *path, const char *name, ElfFile *file) {
    OWNED_STRING full = debug_search_beside(path, name);
    return elf_file_open(file, full) && unpack_in_place(file);
}

static bool open_package(const char *path, ElfFile *package) {
    OWNED_STRING real = realpath(path, NULL);
    OWNED_STRING name = memory_format("%s.dwp", path_base(real ? real : path));
    return open_beside(path, name, package);
}

static const char *string_of(Dwarf_Die *unit, unsigned name) {
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr(unit, name, &attribute));
}

/* In a package, where it was compiled, or beside a binary that has been moved. */
static bool find_split_unit(DebugFile *debug, Dwarf_Die *skeleton, uint64_t id, const char *name,
                            ElfFile *unit) {
    if (!debug->has_sought_package && !open_package(debug->binary_path, &debug->package)) {
        open_package(debug->path, &debug->package);
    }
    debug->has_sought_package = true;
    const char *directory = string_of(skeleton, DW_AT_comp_dir);
    OWNED_STRING compiled = path_join(directory ? directory : "", name);
    return (debug->package.elf && debug_package_extract(&debug->package, id, unit)) ||
           open_beside(debug->path, compiled, unit) || open_beside(debug->path, name, unit) ||
           open_beside(debug->binary_path, path_base(name), unit);
}

/*
 * libdw takes a split unit only from the file that its skeleton names. So for a moment, that name
 * is the path of a file in memory.
 */
static void link_split_unit(Dwarf_Die *skeleton, char *name, const ElfFile *unit,
                            Dwarf_Die *split) {
    char saved[DEBUG_SECTION_SLACK];
    const int fd = memfd_create("unit", MFD_CLOEXEC);
    if (fd < 0) {
        return;
    }
    if (write(fd, unit->bytes, unit->size) == (ssize_t)unit->size) {
        memcpy(saved, name, sizeof saved);
        snprintf(name, sizeof saved, "/proc/self/fd/%d", fd);
        dwarf_cu_info(skeleton->cu, NULL, NULL, NULL, split, NULL, NULL, NULL);
        memcpy(name, saved, sizeof saved);
    }
    close(fd);
}

Dwarf_Die debug_file_unit_root(DebugFile *debug, Dwarf_Die unit) {
    uint8_t type = 0;
    uint64_t id = 0;
    if (dwarf_cu_info(unit.cu, NULL, &type, NULL, NULL, &id, NULL, NULL) != 0 ||
        type != DW_UT_skeleton) {
        return unit;
    }
    const char *name = string_of(&unit, DW_AT_dwo_name);
    name = name ? name : string_of(&unit, DW_AT_GNU_dwo_name);
    const size_t offset = (uintptr_t)name - (uintptr_t)debug->unpacked.bytes;
    Dwarf_Die split = {0};
    ElfFile file = {0};
    if (name && offset < debug->unpacked.size && find_split_unit(debug, &unit, id, name, &file)) {
        link_split_unit(&unit, debug->unpacked.bytes + offset, &file, &split);
    }
    elf_file_close(&file);
    if (!split.addr) {
        debug->problem = NO_SPLIT_UNIT;
    }
    return split.addr ? split : unit;
}
