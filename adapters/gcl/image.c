#include "image.h"

#include <string.h>

enum {
    CHUNK_WORDS = 256,
    /* An image has about 4,000 global symbols. This spares most words a search. */
    FEWEST_SYMBOLS = 1000,
    MOST_SYMBOLS = 1 << 20,
    LONGEST_WANTED_NAME = 32,
};

typedef struct Symbol {
    uintptr_t name;
    uintptr_t address;
} Symbol;

static uintptr_t look_up(const Vm *vm, const char *wanted) {
    for (size_t low = 0, high = vm->process->symbols.global_count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        char name[LONGEST_WANTED_NAME];
        Symbol symbol;
        if (!READ(vm->memory, vm->process->symbols.globals + middle * sizeof symbol, &symbol)) {
            return 0;
        }
        read_string(vm->memory, symbol.name, name, sizeof name);
        const int order = strcmp(wanted, name);
        if (order == 0) {
            return symbol.address;
        }
        low = order > 0 ? middle + 1 : low;
        high = order < 0 ? middle : high;
    }
    return 0;
}

/* The table lists itself, which nothing else would do by chance. */
static bool is_table(const Vm *vm, uintptr_t address) {
    return READ(vm->memory, address, &vm->process->symbols) && look_up(vm, "c_table") == address;
}

bool gcl_image_find(const Vm *vm, uintptr_t start, uintptr_t end) {
    uintptr_t words[CHUNK_WORDS + 1];
    for (uintptr_t at = start & -sizeof *words;
         at + sizeof words <= end && vm->memory->read(vm->memory, at, words, sizeof words);
         at += CHUNK_WORDS * sizeof *words) {
        for (size_t i = 0; i < CHUNK_WORDS; i++) {
            if (words[i] > at && words[i + 1] >= FEWEST_SYMBOLS && words[i + 1] <= MOST_SYMBOLS &&
                is_table(vm, at + i * sizeof *words)) {
                return true;
            }
        }
    }
    return false;
}

bool gcl_image_read(const Vm *vm) {
    GclImage *image = &vm->process->image;
    const struct {
        const char *name;
        uintptr_t *address;
    } wanted[] = {{"_init", &image->start},
                  {"_fini", &image->end},
                  {"Cnil_body", &image->nil},
                  {"funcall", &image->funcall},
                  {"call_or_link", &image->linkers[0]},
                  {"call_or_link_closure", &image->linkers[1]},
                  {"call_proc_new", &image->linkers[2]},
                  {"call_vproc_new", &image->linkers[3]},
                  {"data_start", &image->heap_start},
                  {"heap_end", &image->heap_end},
                  {"rb_start", &image->relocatable_start},
                  {"rb_end", &image->relocatable_end},
                  {"rb_pointer", &image->relocatable_next},
                  {"pack_pointer", &image->packages},
                  {"system_package", &image->system_package},
                  {"frs_org", &image->frames_bottom},
                  {"frs_top", &image->frames_top},
                  {"GBC_enter_hook", &image->before_collection},
                  {"GBC_exit_hook", &image->after_collection},
                  {"what_to_collect", &image->collected_type},
                  {"saving_system", &image->is_saving},
                  {"vs_limit", &image->stack_limit},
                  {"sSAprofile_arrayA", &image->profile_array}};
    bool has_all = true;
    for (size_t i = 0; i < COUNT(wanted); i++) {
        *wanted[i].address = look_up(vm, wanted[i].name);
        has_all = has_all && *wanted[i].address;
    }
    return has_all && vm->process->symbols.local_count <= MOST_SYMBOLS &&
           vm->process->symbols.locals ==
               vm->process->symbols.globals + vm->process->symbols.global_count * sizeof(Symbol);
}

void gcl_image_name(const Vm *vm, uintptr_t address, char *name, size_t capacity) {
    enum { CHUNK = CHUNK_WORDS / 2 };
    const size_t total =
        (size_t)vm->process->symbols.global_count + vm->process->symbols.local_count;
    Symbol symbols[CHUNK];
    name[0] = '\0';
    for (size_t first = 0; first < total; first += CHUNK) {
        const size_t count = total - first < CHUNK ? total - first : CHUNK;
        if (!vm->memory->read(vm->memory, vm->process->symbols.globals + first * sizeof *symbols,
                              symbols, count * sizeof *symbols)) {
            return;
        }
        for (size_t i = 0; i < count; i++) {
            if (symbols[i].address == address) {
                read_string(vm->memory, symbols[i].name, name, capacity);
                return;
            }
        }
    }
}
