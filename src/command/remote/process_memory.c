#include "remote/process_memory.h"

#include <errno.h>
#include <sys/uio.h>
#include <unistd.h>

enum { PAGE = PROCESS_PAGE_SIZE, WORD = sizeof(uintptr_t), BELOW_STACK = 32 * WORD };

static bool load_eh_frame_index(const AddressSpace *space, ProcessPage *page) {
    ARRAY_EACH(module, &space->modules) {
        const MappedFile *file = module->bias == 0 ? module->file : NULL;
        const size_t offset = file ? page->address - file->eh_frame_index_address : 0;
        if (file && offset < file->eh_frame_index.count) {
            const size_t left = file->eh_frame_index.count - offset;
            memcpy(page->bytes, file->eh_frame_index.items + offset, left < PAGE ? left : PAGE);
            return true;
        }
    }
    return false;
}

static bool load_from_file(const MappedModule *module, const GElf_Phdr *segment,
                           ProcessPage *page) {
    const uint64_t offset = page->address - module->bias - segment->p_vaddr + segment->p_offset;
    return pread(module->file->fd, page->bytes, PAGE, (off_t)offset) > 0;
}

static void note_use(ProcessMemory *memory, ProcessPage *page) {
    WorkingSet *set = memory->working_set;
    page->is_unused = false;
    if (set && set->count < PROCESS_WORKING_PAGES) {
        set->addresses[set->count++] = page->address;
    }
}

static bool load_from_process(ProcessMemory *memory, ProcessPage *page) {
    const struct iovec local = {page->bytes, PAGE};
    const struct iovec other = {(void *)page->address, PAGE};
    const ssize_t size = process_vm_readv(memory->tid, &local, 1, &other, 1, 0);
    memory->is_forbidden |= size < 0 && (errno == EPERM || errno == ENOSYS);
    if (size == PAGE) {
        note_use(memory, page);
    }
    return size == PAGE;
}

/* Variables that cannot be read as they are now are taken as they started. */
static bool load(ProcessMemory *memory, ProcessPage *page) {
    const MappedModule *module = address_space_module_at(memory->space, page->address);
    const GElf_Phdr *segment = module && module->file
                                   ? mapped_file_segment(module->file, page->address - module->bias)
                                   : NULL;
    if (segment && !(segment->p_flags & PF_W)) {
        return load_from_file(module, segment, page);
    }
    if (load_eh_frame_index(memory->space, page) || load_from_process(memory, page)) {
        return true;
    }
    memory->is_stale |= segment != NULL;
    return segment && load_from_file(module, segment, page);
}

static size_t smaller(size_t left, size_t right) {
    return left < right ? left : right;
}

/* The slot that has the page, or else one for it. A page that is evicted may come back changed. */
static ProcessPage *find_slot(ProcessMemory *memory, uintptr_t address) {
    enum { MOST_PROBES = 16 };
    const size_t first = seam_key_add(0, address / PAGE) % PROCESS_CACHED_PAGES;
    for (size_t i = 0; i < MOST_PROBES; i++) {
        ProcessPage *page = &memory->pages[(first + i) % PROCESS_CACHED_PAGES];
        if (page->moment != memory->moment || page->address == address) {
            return page;
        }
    }
    return &memory->pages[first];
}

/* Each of these returns how much it has read, or zero. */
static size_t read_page(ProcessMemory *memory, uintptr_t address, char *to, size_t size) {
    const size_t offset = address % PAGE;
    ProcessPage *page = find_slot(memory, address - offset);
    if (page->address != address - offset || page->moment != memory->moment) {
        page->address = address - offset;
        page->moment = memory->moment;
        page->is_unused = false;
        page->is_readable = load(memory, page);
    } else if (page->is_unused) {
        note_use(memory, page);
    }
    size = page->is_readable ? smaller(size, PAGE - offset) : 0;
    memcpy(to, page->bytes + offset, size);
    return size;
}

/*
 * In an epilogue, unwind entries still place registers where they have been popped from, which is
 * below the copy. The one that a walk depends on is the frame pointer, so all there read as that.
 */
static size_t read_copy(const StackCopy *copy, uintptr_t address, char *to, size_t size) {
    const uintptr_t sp = copy->registers.values[ARCH_SP];
    const char *from = NULL;
    if (address - sp < copy->size) {
        from = copy->bytes + (address - sp);
        size = smaller(size, sp + copy->size - address);
    } else if (sp - address - 1 < BELOW_STACK) {
        from = (const char *)&copy->registers.values[arch_kept_registers[ARCH_KEPT_FP]] +
               address % WORD;
        size = smaller(size, WORD - address % WORD);
    } else {
        return 0;
    }
    memcpy(to, from, size);
    return size;
}

static bool read_parts(ProcessMemory *memory, const StackCopy *copy, uintptr_t address, void *to,
                       size_t size) {
    for (size_t done = 0, part = 0; done < size; done += part) {
        char *next = (char *)to + done;
        part = copy ? read_copy(copy, address + done, next, size - done) : 0;
        part = part ? part : read_page(memory, address + done, next, size - done);
        if (!part) {
            return false;
        }
    }
    return true;
}

static bool read_process(const SeamMemory *shown, uintptr_t address, void *to, size_t size) {
    ProcessMemory *memory = (ProcessMemory *)shown;
    return read_parts(memory, memory->copy, address, to, size);
}

static bool read_copied(const SeamMemory *shown, uintptr_t address, void *to, size_t size) {
    const CopiedMemory *copied = (const CopiedMemory *)shown;
    return read_parts(copied->memory, copied->copy, address, to, size);
}

CopiedMemory process_memory_with_copy(ProcessMemory *memory, const StackCopy *copy) {
    return (CopiedMemory){{read_copied}, memory, copy};
}

void process_memory_open(ProcessMemory *memory, AddressSpace *space, pid_t tid) {
    memory->shown.read = read_process;
    memory->space = space;
    memory->tid = tid;
    memory->copy = NULL;
    memory->is_stale = false;
    memory->working_set = NULL;
    memory->moment++;
}

/*
 * A walk starts from what changes most, and goes on to code and names. So the first pages are read
 * last, which is nearest in time to any that they lead to and the set lacks.
 */
static void read_ahead(ProcessMemory *memory, const WorkingSet *set) {
    const size_t count = set->count;
    ProcessPage *pages[PROCESS_WORKING_PAGES];
    struct iovec local[PROCESS_WORKING_PAGES];
    struct iovec other[PROCESS_WORKING_PAGES];
    if (count == 0) {
        return;
    }
    for (size_t i = 0; i < count; i++) {
        const uintptr_t address = set->addresses[count - 1 - i];
        ProcessPage *page = pages[i] = find_slot(memory, address);
        page->address = address;
        page->moment = memory->moment;
        page->is_readable = page->is_unused = true;
        local[i] = (struct iovec){page->bytes, PAGE};
        other[i] = (struct iovec){(void *)page->address, PAGE};
    }
    /* It stops at the first page that has been unmapped. The rest are read when they are needed. */
    const ssize_t size = process_vm_readv(memory->tid, local, count, other, count, 0);
    for (size_t i = size > 0 ? (size_t)size / PAGE : 0; i < count; i++) {
        pages[i]->moment = 0;
    }
}

void process_memory_snapshot(ProcessMemory *memory) {
    WorkingSet *set = &memory->working_sets[(size_t)memory->tid % PROCESS_WORKING_SETS];
    process_memory_open(memory, memory->space, memory->tid);
    if (set->tid == memory->tid && set->process == memory->space->process) {
        read_ahead(memory, set);
    }
    set->process = memory->space->process;
    set->tid = memory->tid;
    set->count = 0;
    memory->working_set = set;
}
