/* Asks the recorder for modules, and runs in one while other threads load and unload more. */
#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <seam/adapter.h>
#include <stdatomic.h>

#include "program.h"

static atomic_bool is_done;
static atomic_int loads;

static int compare_module(struct dl_phdr_info *info, size_t size, void *count) {
    (void)size;
    for (size_t i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        const char *start = (const char *)(info->dlpi_addr + segment->p_vaddr);
        SeamModule first = {.size = sizeof first};
        SeamModule last = {.size = sizeof last};
        if (segment->p_type == PT_LOAD) {
            CHECK(seam_module_find(start, &first) && strcmp(first.path, info->dlpi_name) == 0);
            CHECK(seam_module_find(start + segment->p_memsz - 1, &last) && last.end == first.end);
            CHECK(segment->p_offset || memcmp((const void *)first.start, ELFMAG, SELFMAG) == 0);
        }
    }
    ++*(int *)count;
    return 0;
}

static bool is_in_module(const void *address) {
    return seam_module_find(address, &(SeamModule){.size = sizeof(SeamModule)});
}

/* argv[2] is a library that has `alpha`. */
static void agree_with_libc(char **argv) {
    int count = 0;
    void *library = dlopen(argv[2], RTLD_NOW);
    const void *function = dlsym(library, "alpha");
    dl_iterate_phdr(compare_module, &count);
    CHECK(count >= 6);
    CHECK(is_in_module(function) && !is_in_module(&count) && !is_in_module(NULL));
    CHECK(dlclose(library) == 0);
    CHECK(!is_in_module(function));
}

static void *load_and_unload(void *path) {
    while (!is_done) {
        void *library = dlopen(path, RTLD_NOW);
        CHECK(library && dlclose(library) == 0);
        loads++;
    }
    return NULL;
}

/* argv[2] has `alpha`, and the next two are other libraries. */
static void run_among_loads(char **argv) {
    pthread_t threads[2];
    for (int i = 0; i < 2; i++) {
        CHECK(pthread_create(&threads[i], NULL, load_and_unload, argv[3 + i]) == 0);
    }
    void (*alpha)(void) = (void (*)(void))dlsym(dlopen(argv[2], RTLD_NOW), "alpha");
    alpha();
    while (loads < 1000) {
        burn(1);
    }
    is_done = true;
    for (int i = 0; i < 2; i++) {
        pthread_join(threads[i], NULL);
    }
}

int main(int argc, char **argv) {
    (void)argc;
    static const Case cases[] = {CASE(agree_with_libc), CASE(run_among_loads)};
    return RUN_CASE(cases, argv);
}
