/*
 * Most releases export nothing that tells a worker's name. But Worker::Run starts by making a title
 * for traces, "[worker 3] name", and keeps that std::string in its frame until the worker ends.
 */
#include "worker_names.h"

#include "kit/memory.h"

#define TITLE_START "[worker "

enum { TITLE_CAPACITY = 256, LARGEST_FRAME = 16 << 10 };

static uintptr_t run_function;

void node_worker_names_prepare(const SeamModule *module) {
    run_function = (uintptr_t)seam_module_symbol(module, "_ZN4node6worker6Worker3RunEv");
}

/* A std::string of libstdc++ starts as a Text does. Returns zero if there is no title there. */
static size_t read_title(const SeamMemory *memory, uintptr_t address, char *title) {
    Text text;
    if (!READ(memory, address, &text) || !is_object_address(text.start) ||
        text.length <= strlen(TITLE_START) || text.length > UINT16_MAX ||
        !text_copy(memory, text, title, TITLE_CAPACITY)) {
        return 0;
    }
    const bool is_whole = strlen(title) == text.length || strlen(title) == TITLE_CAPACITY - 1;
    return is_whole && strncmp(title, TITLE_START, strlen(TITLE_START)) == 0 ? text.length : 0;
}

/* A worker that has no name is "worker 3". */
static void name_by_title(char *title) {
    char *bracket = strchr(title, ']');
    if (bracket) {
        *bracket = '\0';
        seam_thread_name(bracket[1] == ' ' ? bracket + 2 : title + 1);
    }
}

/* The frame may still hold the pieces that the title was joined from, which are shorter. */
static void search_frame(const SeamMemory *memory, uintptr_t start, uintptr_t end) {
    char title[TITLE_CAPACITY];
    uintptr_t best = 0;
    size_t longest = 0;
    for (uintptr_t at = start; at < end && at - start < LARGEST_FRAME; at += sizeof at) {
        const size_t length = read_title(memory, at, title);
        best = length > longest ? at : best;
        longest = length > longest ? length : longest;
    }
    if (best && read_title(memory, best, title)) {
        name_by_title(title);
    }
}

static void find_title(SeamWalk *walk, void *context) {
    (void)context;
    for (size_t i = 0; run_function && i + 1 < walk->native_count; i++) {
        if (walk->native[i].function == run_function) {
            search_frame(walk->memory, walk->native[i].sp, walk->native[i + 1].sp);
        }
    }
}

void node_worker_name_thread(void) {
    seam_walk_here(find_title, NULL);
}
