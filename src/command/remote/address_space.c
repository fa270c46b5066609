#include "remote/address_space.h"

#include <stdio.h>
#include <sys/uio.h>

#include "base/memory.h"
#include "system/eh_frame_index.h"
#include "system/running_process.h"
#include "walk/headers.h"

static void free_module(MappedModule *module) {
    if (module->file) {
        module->file->users--;
    }
    free(module->mapping.path);
}

void address_space_free(AddressSpace *space) {
    ARRAY_EACH(module, &space->modules)
        free_module(module);
    ARRAY_FREE(&space->modules);
}

void address_space_add_mapping(AddressSpace *space, const Mapping *mapping) {
    bool is_known = false;
    size_t kept = 0;
    if (!mapping->inode && strcmp(mapping->path, VDSO_NAME) != 0) {
        return;
    }
    ARRAY_EACH(module, &space->modules) {
        Mapping *old = &module->mapping;
        const bool overlaps = old->start < mapping->end && mapping->start < old->end;
        const bool is_same = old->inode == mapping->inode &&
                             old->start - old->offset == mapping->start - mapping->offset;
        if (is_same) {
            old->start = mapping->start < old->start ? mapping->start : old->start;
            old->offset = mapping->offset < old->offset ? mapping->offset : old->offset;
            old->end = mapping->end > old->end ? mapping->end : old->end;
            is_known = true;
        }
        if (overlaps && !is_same) {
            free_module(module);
        } else {
            space->modules.items[kept++] = *module;
        }
    }
    space->modules.count = kept;
    if (!is_known) {
        ARRAY_PUSH(&space->modules, (MappedModule){.mapping = *mapping});
        ARRAY_LAST(&space->modules)->mapping.path = memory_format("%s", mapping->path);
    }
}

/* A line has START-END, "rwxp", the offset, the device, the inode and the path. */
static bool parse_mapping(char *line, Mapping *mapping) {
    mapping->start = strtoull(line, &line, 16);
    mapping->end = strtoull(line + 1, &line, 16);
    const bool is_code = line[strlen(" rw")] == 'x';
    mapping->offset = strtoull(line + strlen(" rwxp"), &line, 16);
    mapping->inode = strtoull(strchrnul(line + 1, ' '), &line, 10);
    mapping->path = line + strspn(line, " ");
    mapping->path[strcspn(mapping->path, "\n")] = '\0';
    mapping->first = mapping->offset == 0 && mapping->path[0] ? mapping->start : mapping->first;
    return is_code;
}

void address_space_read_maps(AddressSpace *space, pid_t tid) {
    OWNED_STRING path = memory_format("/proc/%d/maps", tid);
    OWNED_STRING line = NULL;
    size_t capacity = 0;
    Mapping mapping = {0};
    FILE *maps = fopen(path, "re");
    while (maps && getline(&line, &capacity, maps) > 0) {
        if (parse_mapping(line, &mapping)) {
            address_space_add_mapping(space, &mapping);
        }
    }
    if (maps) {
        fclose(maps);
    }
}

/* A VM may map some of its own code a second time, to have it near the code that it generates. */
static bool is_partial_copy(const AddressSpace *space, const MappedModule *module,
                            uintptr_t start) {
    bool has_twin = false;
    ARRAY_EACH(other, &space->modules)
        has_twin |= other != module && other->mapping.inode == module->mapping.inode;
    char magic[SELFMAG] = {0};
    if (has_twin) {
        process_vm_readv(space->pid, &(struct iovec){magic, sizeof magic}, 1,
                         &(struct iovec){(void *)start, sizeof magic}, 1, 0);
    }
    return has_twin && memcmp(magic, ELFMAG, sizeof magic) != 0 && process_is_alive(space->pid);
}

void address_space_open_module(AddressSpace *space, MappedModule *module) {
    if (module->is_opened) {
        return;
    }
    module->is_opened = true;
    const Root own = space->is_followed ? ROOT_OURS : root_of_process(space->pid);
    module->file = mapped_files_open(&space->all->files, space->pid, own ? own : space->root,
                                     &module->mapping);
    root_close(own);
    module->unwind = (UnwindModule){.start = module->mapping.first, .end = module->mapping.end};
    if (module->file) {
        const GElf_Phdr *first = &module->file->loads.items[0];
        const GElf_Phdr *last = ARRAY_LAST(&module->file->loads);
        module->bias = mapped_file_bias(module->file, &module->mapping);
        module->unwind.start = module->bias + first->p_vaddr - first->p_offset;
        module->unwind.end = module->bias + last->p_vaddr + last->p_memsz;
        if (is_partial_copy(space, module, module->unwind.start)) {
            *module = (MappedModule){.mapping = module->mapping, .is_opened = true};
        } else {
            module->file->users++;
        }
    }
}

MappedModule *address_space_module_at(const AddressSpace *space, uintptr_t address) {
    MappedModule *end = space->modules.items ? space->modules.items + space->modules.count : NULL;
    /* The latest first: one that has been unloaded is only known to be gone from its code. */
    for (MappedModule *after = end; after != space->modules.items; after--) {
        if (address >= after[-1].unwind.start && address < after[-1].unwind.end) {
            return after - 1;
        }
    }
    return NULL;
}

static bool describe(AddressSpace *space, const SeamMemory *memory, MappedModule *module) {
    const char *path = module->mapping.path;
    MappedFile *file = module->file;
    WireModule wire = {.pid = space->pid,
                       .is_vdso = strcmp(path, VDSO_NAME) == 0,
                       .is_recorder = strcmp(path, space->all->recorder) == 0};
    UnwindModule found = {.is_unloadable = true}; /* one cache of rules serves all processes */
    if (!headers_read(memory, module->unwind.start, &wire, &found)) {
        return false;
    }
    if (file && wire.build_id_size == 0) {
        wire.file_size = file->size;
        wire.modified = file->modified;
    }
    if (file && !found.eh_frame_hdr && wire.bias == 0) {
        found.eh_frame_hdr = eh_frame_index_make(file, memory);
    }
    found.id = wire.id = address_spaces_new_id(space->all);
    module->unwind = found;
    if (file) {
        images_add_opened(&space->all->capture->files->images, &wire, path, file->fd);
    }
    capture_send(space->all->capture, WIRE_MODULE, &wire, sizeof wire, (const char *[]){NULL, path},
                 2);
    return true;
}

MappedModule *address_space_find_module(AddressSpace *space, const SeamMemory *memory,
                                        uintptr_t address) {
    MappedModule *found = NULL;
    ARRAY_EACH(module, &space->modules) {
        if (address >= module->mapping.start && address < module->mapping.end) {
            address_space_open_module(space, found = module);
        }
    }
    found = found ? found : address_space_module_at(space, address);
    return found && found->unwind.end && (found->unwind.id || describe(space, memory, found))
               ? found
               : NULL;
}
