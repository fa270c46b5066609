#include "blob.h"

#include "kit/byte_stream.h"

static const JvmCodeHeap *find_heap(const Vm *vm, uintptr_t pc) {
    for (size_t i = 0; i < layout_of(vm)->heap_count; i++) {
        if (hotspot_range_has(layout_of(vm)->heaps[i].reserved, pc)) {
            return &layout_of(vm)->heaps[i];
        }
    }
    return NULL;
}

bool hotspot_is_generated(const Vm *vm, uintptr_t pc) {
    return find_heap(vm, pc) != NULL;
}

/* A heap's map has a byte for each segment: how far to go back towards the first of its block. */
static uintptr_t find_block(const Vm *vm, const JvmCodeHeap *heap, uintptr_t pc) {
    enum { FREE_SEGMENT = 0xff };
    uintptr_t segment = (pc - heap->reserved.start) >> heap->segment_bits;
    uint8_t hop = 0;
    do {
        if (!vm->memory->read(vm->memory, heap->segment_map + segment, &hop, 1) ||
            hop == FREE_SEGMENT || hop > segment) {
            return 0;
        }
        segment -= hop;
    } while (hop > 0);
    return heap->reserved.start + (segment << heap->segment_bits);
}

uintptr_t hotspot_blob_address(const Vm *vm, uintptr_t blob, JvmField field) {
    return hotspot_get(vm, blob, field) + (field.size == JVM_WORD ? 0 : blob);
}

bool hotspot_blob_name_starts(const Vm *vm, const JvmBlob *blob, const char *prefix) {
    ByteStream name = stream_from(vm->memory, blob->name);
    while (*prefix && stream_byte(&name) == (uint8_t)*prefix) {
        prefix++;
    }
    return !*prefix;
}

bool hotspot_blob_find(const Vm *vm, uintptr_t pc, JvmBlob *blob) {
    const JvmCodeHeap *heap = find_heap(vm, pc);
    const uintptr_t block = heap ? find_block(vm, heap, pc) : 0;
    if (!block || !hotspot_get(vm, block, layout_of(vm)->block.used)) {
        return false;
    }
    const uintptr_t address = block + layout_of(vm)->block.size;
    const int64_t words = hotspot_get_signed(vm, address, layout_of(vm)->blob.frame_size);
    *blob = (JvmBlob){.address = address,
                      .code = {hotspot_blob_address(vm, address, layout_of(vm)->blob.code_start),
                               hotspot_blob_address(vm, address, layout_of(vm)->blob.code_end)},
                      .name = hotspot_get(vm, address, layout_of(vm)->blob.name),
                      .frame_size = words > 0 ? words * JVM_WORD : 0};
    blob->is_method = hotspot_blob_name_starts(vm, blob, "nmethod") ||
                      hotspot_blob_name_starts(vm, blob, "native nmethod");
    return blob->code.start > address && hotspot_range_has(blob->code, pc);
}

uintptr_t hotspot_blob_return_address(const Vm *vm, const JvmBlob *blob, uintptr_t address,
                                      uintptr_t sp) {
    if (address != hotspot_blob_address(vm, blob->address, layout_of(vm)->nmethod.deopt_handler) &&
        address !=
            hotspot_blob_address(vm, blob->address, layout_of(vm)->nmethod.deopt_handle_handler)) {
        return address;
    }
    return hotspot_word(
        vm, sp + hotspot_get_signed(vm, blob->address, layout_of(vm)->nmethod.original_pc), 0);
}
