/*
 * A chunk has frames as a stack has them. But where an interpreted frame has an address in the
 * stack, a chunk has a distance in words. See stackChunkFrameStream_x86.inline.hpp.
 */
#include "virtual_threads.h"

#include "code.h"
#include "constants.h"
#include "interpreted.h"
#include "kit/cache.h"
#include "language.h"
#include "method.h"
#include "objects.h"
#include "threads.h"

enum { MOST_CHUNKS = 1024, LARGEST_CHUNK = 1 << 24, LINK_WORDS = 2 };

bool hotspot_is_continuation_entry(const Vm *vm, uintptr_t pc) {
    JvmBlob blob;
    JvmMethod method;
    if (!vm->process->continuation_entry && hotspot_blob_find(vm, pc, &blob) &&
        hotspot_blob_name_starts(vm, &blob, "native nmethod") &&
        hotspot_method_read(vm, hotspot_get(vm, blob.address, layout_of(vm)->nmethod.method),
                            &method) &&
        hotspot_symbol_is(vm, method.name, "enterSpecial")) {
        vm->process->continuation_entry_size = blob.code.end - blob.code.start;
        vm->process->continuation_entry = blob.code.start;
    }
    return pc - vm->process->continuation_entry < vm->process->continuation_entry_size;
}

uintptr_t hotspot_continuation(const Vm *vm, uintptr_t carrier) {
    return hotspot_field_object(vm,
                                hotspot_handle_object(vm, carrier, layout_of(vm)->thread.object),
                                read_word(vm->memory, layout_of(vm)->class.thread), "cont");
}

static uintptr_t follow_distance(const Vm *vm, uintptr_t base, intptr_t slot) {
    return base + hotspot_word(vm, base, slot) * JVM_WORD;
}

/* Returns false if a frame cannot be read. `outermost` gets the Method of each frame in turn. */
static bool push_chunk(const Vm *vm, SeamWalk *walk, size_t host, JvmRange frames,
                       uintptr_t *outermost) {
    uintptr_t own_sp = frames.start; /* an interpreted callee has put its locals under this */
    for (uintptr_t sp = frames.start; sp + LINK_WORDS * JVM_WORD < frames.end;) {
        const uintptr_t pc = hotspot_word(vm, sp, -1);
        const uintptr_t before = sp;
        JvmBlob blob;
        if (hotspot_range_has(layout_of(vm)->interpreter, pc)) {
            const uintptr_t fp = follow_distance(vm, sp - LINK_WORDS * JVM_WORD, 0);
            if (!hotspot_range_has(frames, fp) ||
                !hotspot_push_interpreted(vm, walk, host, fp, 0)) {
                return false;
            }
            *outermost = hotspot_word(vm, fp, JVM_SLOT_METHOD);
            const bool is_last = follow_distance(vm, fp, JVM_SLOT_LOCALS) + JVM_WORD >= frames.end;
            sp = is_last ? frames.end : fp + LINK_WORDS * JVM_WORD;
            own_sp = follow_distance(vm, fp, JVM_SLOT_SENDER_SP);
        } else if (hotspot_blob_find(vm, pc - 1, &blob)) {
            if (blob.is_method) {
                *outermost = hotspot_get(vm, blob.address, layout_of(vm)->nmethod.method);
                hotspot_code_push(vm, walk, host, &blob,
                                  hotspot_blob_return_address(vm, &blob, pc, own_sp));
            }
            sp = own_sp += blob.frame_size;
        }
        if (sp <= before) {
            return false;
        }
    }
    return true;
}

static JvmRange frames_of(const Vm *vm, uintptr_t chunk, uintptr_t class) {
    const uintptr_t start = chunk + (hotspot_get(vm, class, layout_of(vm)->class.size) & -JVM_WORD);
    /* The first releases of JDK 21 and 22 count back from the end. */
    const uint32_t bottom = hotspot_field_offset(vm, class, "bottom")
                                ? hotspot_field_int(vm, chunk, class, "bottom")
                                : hotspot_field_int(vm, chunk, class, "size") -
                                      hotspot_field_int(vm, chunk, class, "argsize");
    const uint32_t top = hotspot_field_int(vm, chunk, class, "sp");
    return (JvmRange){start + (uintptr_t)top * JVM_WORD,
                      start + (uintptr_t)(bottom < LARGEST_CHUNK ? bottom : 0) * JVM_WORD};
}

/* A thread that runs on moves frames between its stack and its chunks. */
static uintptr_t first_chunk(const Vm *vm, const SeamWalk *walk, uintptr_t continuation) {
    if (!walk->is_late) {
        return hotspot_field_object(vm, continuation,
                                    hotspot_class_find(vm, "jdk/internal/vm/Continuation"), "tail");
    }
    if (!vm->process->needs_stop) {
        vm->process->needs_stop = seam_runtime_register(
            &(SeamRuntimeInfo){.size = sizeof(SeamRuntimeInfo), .capabilities = SEAM_NEEDS_STOP});
    }
    return 0;
}

/* A chain that has led to reused memory can seem to end, but then not in this method. */
static bool starts_continuation(const Vm *vm, uintptr_t address) {
    JvmMethod method;
    return hotspot_method_read(vm, address, &method) &&
           hotspot_symbol_is(vm, method.name, "enter") &&
           hotspot_symbol_is(vm, method.class_name, "jdk/internal/vm/Continuation");
}

void hotspot_push_parked(const Vm *vm, SeamWalk *walk, size_t host, uintptr_t continuation) {
    const uintptr_t class = hotspot_class_find(vm, "jdk/internal/vm/StackChunk");
    uintptr_t chunk = first_chunk(vm, walk, continuation);
    uintptr_t outermost = 0;
    for (size_t i = 0; chunk && i < MOST_CHUNKS &&
                       push_chunk(vm, walk, host, frames_of(vm, chunk, class), &outermost);
         i++) {
        chunk = hotspot_field_object(vm, chunk, class, "parent");
    }
    if (!starts_continuation(vm, outermost)) {
        seam_walk_push(walk, host, define_title("(parked frames)", HOTSPOT_ADAPTER_NAME), 0,
                       SEAM_NO_OFFSET);
    }
}

void hotspot_push_thread_name(const Vm *vm, SeamWalk *walk, size_t host, uintptr_t carrier) {
    const uintptr_t current =
        hotspot_handle_object(vm, carrier, layout_of(vm)->thread.virtual_object);
    StringBuffer name = {0};
    /* As it parks and resumes, the current thread is the carrier itself. */
    if (current != hotspot_handle_object(vm, carrier, layout_of(vm)->thread.object)) {
        hotspot_add_thread_name(&name, vm, current);
    }
    const SeamFunctionInfo info = {.size = sizeof info,
                                   .name = name.length > 0 ? name.letters : "VirtualThread",
                                   .file = SEAM_VIRTUAL_THREAD,
                                   .source = SEAM_NO_SOURCE};
    seam_walk_push(walk, host, define_once(&info, 0), 0, SEAM_NO_OFFSET);
}
