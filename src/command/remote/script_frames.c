/*
 * The kernel copies a thread's stack at the sample, but the VM's heap is read a moment later. For a
 * thread that has run on, that is as fair a sample of its script as the first moment would be. The
 * two stacks are joined where they still agree.
 */
#include "remote/script_frames.h"

#include "walk/deep.h"

void remote_walk_begin(RemoteWalk *walk, ProcessMemory *memory, SeamNativeFrame *frames) {
    walk->shown = (SeamWalk){.size = sizeof(SeamWalk), .memory = &memory->shown, .native = frames};
    walk->native = (NativeStack){.frames = frames, .capacity = WIRE_MAX_FRAMES};
    walk->memory = memory;
    walk->copy = NULL;
    walk->returned = walk->script_count = 0;
    walk->script_is_cut = false;
}

uintptr_t seam_walk_register(const SeamWalk *shown, size_t frame, unsigned kept) {
    const RemoteWalk *walk = (const RemoteWalk *)shown;
    const StackCopy *before = walk->memory->copy;
    if (frame >= shown->native_count || kept >= SEAM_KEPT_REGISTERS) {
        return 0;
    }
    walk->memory->copy = walk->copy ? walk->copy : before;
    const uintptr_t value =
        unwind_register(shown->memory, &walk->native, walk->returned + frame, kept);
    walk->memory->copy = before;
    return value;
}

void seam_walk_relocate(SeamWalk *shown, size_t frame, uintptr_t pc) {
    RemoteWalk *walk = (RemoteWalk *)shown;
    const MappedModule *module = address_space_find_module(walk->memory->space, shown->memory, pc);
    if (module && frame < shown->native_count) {
        SeamNativeFrame *copy = &walk->native.frames[walk->returned + frame];
        copy->pc = pc;
        ((FrameNote *)copy->reserved)->module = module->unwind.id;
    }
}

static void cut_script(RemoteWalk *walk) {
    walk->script_count =
        deep_cut(walk->script, sizeof *walk->script, walk->script_count, WIRE_MAX_FRAMES);
    walk->script_is_cut = true;
}

void seam_walk_push(SeamWalk *shown, size_t host, SeamFunction function, uint32_t line,
                    uint32_t offset) {
    RemoteWalk *walk = (RemoteWalk *)shown;
    if (walk->script_count == WIRE_MAX_FRAMES) {
        cut_script(walk);
    }
    /* A late walk looks at the hosts afterwards, so it needs ones that exist. */
    const size_t last = shown->native_count - (walk->copy != NULL);
    host = host < last ? host : last;
    walk->script[walk->script_count++] = (WireScriptFrame){
        .function = function, .line = line, .offset = offset, .host = walk->returned + host};
}

void remote_script_add(RemoteWalk *walk, Observed *observed) {
    walk->shown.native = walk->native.frames + walk->returned;
    walk->shown.native_count = walk->native.count - walk->returned;
    walk->script_count = 0;
    walk->script_is_cut = false;
    observed_walk(observed, &walk->shown);
    if (walk->script_is_cut) {
        cut_script(walk);
    }
}

/* A frame has returned, with all inside it, if another call has overwritten its return address. */
static size_t count_returned(const RemoteWalk *walk) {
    const SeamNativeFrame *frames = walk->native.frames;
    const uintptr_t sp = walk->copy->registers.values[ARCH_SP];
    for (size_t count = walk->native.count - 1; count > 0; count--) {
        uintptr_t word = 0;
        const uintptr_t slot =
            frames[count].sp - unwind_note(&frames[count - 1])->return_slot * sizeof word;
        const bool is_copied = slot < frames[count].sp && slot - sp < walk->copy->size &&
                               walk->copy->size - (slot - sp) >= sizeof word;
        if (is_copied && walk->shown.memory->read(walk->shown.memory, slot, &word, sizeof word) &&
            memcmp(&word, walk->copy->bytes + (slot - sp), sizeof word) != 0) {
            return count;
        }
    }
    return 0;
}

static bool is_torn(const RemoteWalk *walk) {
    for (size_t i = 0; i < walk->script_count; i++) {
        if (!walk->script[i].function) {
            return true;
        }
    }
    return walk->script_count == 0;
}

/*
 * A library's function that has returned may have been called by other script frames than these, so
 * it goes. The VM's own stay: they fold away, and give the sample its layer.
 */
static void drop_foreign_frames(RemoteWalk *walk) {
    NativeStack *native = &walk->native;
    const uint32_t vm = unwind_note(&native->frames[walk->script[0].host])->module;
    size_t dropped = walk->returned;
    if (native->is_cut || unwind_note(&native->frames[dropped])->module != vm) {
        return; /* the script is still in its call of a library */
    }
    while (dropped > 0 && unwind_note(&native->frames[dropped - 1])->module == vm) {
        dropped--;
    }
    native->frames += dropped;
    native->count -= dropped;
    for (size_t i = 0; i < walk->script_count; i++) {
        walk->script[i].host -= dropped;
    }
}

/* One frame that could not be read stands for all, inside the last of the VM's own. */
static void mark_unreadable(RemoteWalk *walk, const Observed *observed) {
    walk->returned = walk->script_count = 0;
    walk->script_is_cut = false;
    for (size_t host = 0; host < walk->native.count && walk->script_count == 0; host++) {
        if (observed_is_in_vm(observed, walk->native.frames[host].pc)) {
            walk->script[walk->script_count++] =
                (WireScriptFrame){.offset = SEAM_NO_OFFSET, .host = host};
        }
    }
}

void remote_script_add_late(RemoteWalk *walk, Observed *observed, const StackCopy *copy,
                            bool has_run_on) {
    enum { MOST_TRIES = 3 };
    ProcessMemory *memory = walk->memory;
    if (!observed_has_walker(observed)) {
        return;
    }
    walk->copy = copy;
    walk->shown.weight = memory->space->all->header->period;
    /* A shell that has stopped is waiting for the command that it was preparing. */
    if (!has_run_on && !observed->is_shell) {
        mark_unreadable(walk, observed);
        return;
    }
    for (int tries = 0; tries == 0 || (tries < MOST_TRIES && is_torn(walk)); tries++) {
        process_memory_open(memory, memory->space, memory->tid);
        walk->returned = count_returned(walk);
        remote_script_add(walk, observed);
    }
    if (walk->script_count > 0) {
        drop_foreign_frames(walk);
    }
}
