/*
 * The engine sets up its hooks after its module has been loaded, and takes observers only during
 * its start-up. It calls one exported pointer at the right moment, to register its extensions.
 * So the adapter needs no extension of its own, which a script could see.
 */
#include "hooks.h"

#include "calls.h"
#include "kit/hooks.h"
#include "kit/measures.h"
#include "recognize.h"

enum { STATUS_WORDS = 16 }; /* room for a zend_gc_status */

typedef int EngineHook(void);

static Php *php;
static EngineHook *register_extensions;
static EngineHook *collect_cycles;
static void (*get_status)(void *status);
static size_t (*get_memory_usage)(bool counts_unused);

/* The figure of gc_status(). A call that finds nothing to examine is no run. */
static uint32_t count_runs(void) {
    uint64_t status[STATUS_WORDS];
    uint32_t runs = 0;
    get_status(status);
    memcpy(&runs, (char *)status + php->layout.status_runs, sizeof runs);
    return runs;
}

static int collect_and_measure(void) {
    const uint32_t runs_before = count_runs();
    const int64_t start = seam_now();
    const int collected = collect_cycles();
    if (count_runs() != runs_before) {
        measure_collection("cycles", start);
        measure_gauge("heap bytes", (int64_t)get_memory_usage(false));
    }
    return collected;
}

static void watch_collections(const SeamModule *engine) {
    EngineHook **hook = seam_module_symbol(engine, "gc_collect_cycles");
    if (hook && *hook != collect_and_measure &&
        module_look_up(engine, &get_status, "zend_gc_get_status") &&
        module_look_up(engine, &get_memory_usage, "zend_memory_usage")) {
        collect_cycles = *hook;
        *hook = collect_and_measure;
    }
}

/* With a hook in PHP's allocator, that would no longer free a request's memory. */
static void warn_of_own_heap(const SeamModule *engine) {
    bool (*has_own_heap)(void) = NULL;
    if (module_look_up(engine, &has_own_heap, "is_zend_mm") && has_own_heap()) {
        seam_warn("PHP's values are not among the allocations, because it has a heap of its own. "
                  "Set USE_ZEND_ALLOC=0 to make it use malloc.");
    }
}

static int register_extensions_and_hooks(void) {
    const int result = register_extensions();
    const SeamModule engine = module_at((void *)php->module.start);
    if (php_identify(&(Vm){&own_memory, php})) {
        watch_collections(&engine);
        if (seam_wants_calls()) {
            php_count_calls(&engine, php);
        }
        if (seam_wants_allocations()) {
            warn_of_own_heap(&engine);
        }
    }
    return result;
}

void php_hook(const SeamModule *module, void *context) {
    if (module->start != ((Php *)context)->module.start) {
        return;
    }
    EngineHook **hook = seam_module_symbol(module, "php_register_internal_extensions_func");
    if (hook && *hook != register_extensions_and_hooks) {
        php = context;
        register_extensions = *hook;
        *hook = register_extensions_and_hooks;
    }
}
