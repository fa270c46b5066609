#include "adapter_host/adapter_host.h"

#include "adapters.h"
#include "record/runtimes.h"

static char *contexts;      /* one after another, in the adapters' order */
static uint64_t recognized; /* a bit for each adapter that has found its runtime */

bool adapters_refuse_recorder(void) {
    for (const SeamAdapter *const *adapter = built_adapters; *adapter; adapter++) {
        if ((*adapter)->refuses_recorder && (*adapter)->refuses_recorder()) {
            return true;
        }
    }
    return false;
}

static size_t room_for(const SeamAdapter *adapter) {
    return (adapter->context_size + _Alignof(max_align_t)) & -_Alignof(max_align_t);
}

static char *reserve_contexts(void) {
    size_t size = 0;
    for (const SeamAdapter *const *adapter = built_adapters; *adapter; adapter++) {
        size += room_for(*adapter);
    }
    return seam_reserve(size);
}

void adapters_show_module(const SeamModule *module) {
    contexts = contexts ? contexts : reserve_contexts();
    char *context = contexts;
    for (size_t i = 0; contexts && built_adapters[i]; context += room_for(built_adapters[i++])) {
        const SeamAdapter *adapter = built_adapters[i];
        if (adapter->recognize(module, context) && !(recognized >> i & 1)) {
            recognized |= UINT64_C(1) << i;
            runtimes_add_walker(adapter->walk, adapter->unwind, context, adapter->name);
            runtimes_add_thread_namer(adapter->name_thread, context);
        }
        if (adapter->hook) {
            adapter->hook(module, context);
        }
    }
}
