#include "capture/interleave.h"

/* Each walker's frames are in order already, so this moves nothing unless there are several. */
static void order_by_host(const WireScriptFrame *script, size_t count, uint16_t *order) {
    for (size_t next = 0; next < count; next++) {
        size_t place = next;
        for (; place > 0 && script[order[place - 1]].host > script[next].host; place--) {
            order[place] = order[place - 1];
        }
        order[place] = next;
    }
}

/*
 * Adds those of the first `left` in `order` that have this host or an outer one. Returns the rest.
 */
static size_t add_scripts(const WireSample *sample, const WireScriptFrame *script,
                          const uint16_t *order, size_t left, size_t host, RawFrames *frames) {
    while (left > 0 && script[order[left - 1]].host >= host) {
        const size_t index = order[--left];
        ARRAY_PUSH(frames, (RawFrame){.kind = RAW_SCRIPT,
                                      .id = script[index].function,
                                      .offset = script[index].offset,
                                      .line = script[index].line});
        if (index > 0 && index == sample->script_cut) {
            ARRAY_PUSH(frames, (RawFrame){.kind = RAW_CUT});
        }
    }
    return left;
}

void interleave(const WireSample *sample, const WireNativeFrame *native,
                const WireScriptFrame *script, RawFrames *frames) {
    uint16_t order[WIRE_MAX_FRAMES];
    size_t left = sample->script_count;
    order_by_host(script, left, order);
    if (!sample->whole) {
        ARRAY_PUSH(frames, (RawFrame){.kind = RAW_UNKNOWN_CALLER});
        /* Their hosts are among the frames that unwinding did not reach. */
        left = add_scripts(sample, script, order, left, sample->native_count, frames);
    }
    for (size_t host = sample->native_count; host-- > 0;) {
        if (native[host].pc || native[host].module || sample->weight > 0) {
            ARRAY_PUSH(frames, raw_native_frame(&native[host]));
        }
        left = add_scripts(sample, script, order, left, host, frames);
        if (host > 0 && host == sample->native_cut) {
            ARRAY_PUSH(frames, (RawFrame){.kind = RAW_NATIVE_CUT});
        }
    }
}
