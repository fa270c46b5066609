#include "numbers.h"

/* Pack200's UNSIGNED5: each byte weighs 64 times the one before, and a low one is the last. */
uint32_t hotspot_stream_unsigned(const Vm *vm, ByteStream *stream) {
    enum { MAX_BYTES = 5, FIRST_HIGH_BYTE = 192, STEP_BITS = 6, FIRST_RELEASE_WITHOUT_ZERO = 20 };
    const uint32_t lowest = layout_of(vm)->release >= FIRST_RELEASE_WITHOUT_ZERO;
    uint32_t sum = 0;
    for (unsigned i = 0; i < MAX_BYTES; i++) {
        const uint32_t byte = stream_byte(stream);
        sum += (byte ? byte - lowest : 0) << (STEP_BITS * i);
        if (byte < FIRST_HIGH_BYTE) {
            break;
        }
    }
    return sum;
}

int32_t hotspot_stream_signed(const Vm *vm, ByteStream *stream) {
    return (int32_t)zigzag_decode(hotspot_stream_unsigned(vm, stream));
}
