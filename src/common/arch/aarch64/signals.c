#include "arch/signals.h"

SignalDispatcher *arch_signal_dispatcher;

/* Long vectors do not fit the context's own list of records, which then points to the rest. */
void arch_shift_context(ucontext_t *copy, intptr_t shift) {
    for (struct _aarch64_ctx *record = (struct _aarch64_ctx *)copy->uc_mcontext.__reserved;
         record->magic; record = (struct _aarch64_ctx *)((char *)record + record->size)) {
        if (record->magic == EXTRA_MAGIC) {
            ((struct extra_context *)record)->datap += (uint64_t)shift;
        }
    }
}
