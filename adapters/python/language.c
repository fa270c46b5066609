/* The half that runs in the command: it sorts the functions of a Python that has symbols. */
#include <fnmatch.h>

#include "language.h"
#include "layouts.h"
#include "prefixes.h"

static void classify(const char *function, SeamRole *role) {
    static const struct {
        const char *pattern;
        SeamLayer layer;
    } rules[] = {
        {"_PyEval_EvalFrameDefault*", SEAM_LAYER_SCRIPT},
        {"_TAIL_CALL_*", SEAM_LAYER_SCRIPT},
        {"gc_collect_main*", SEAM_LAYER_GC},
        {"gc_collect_with_callback*", SEAM_LAYER_GC},
        {"_PyGC_Collect*", SEAM_LAYER_GC},
        {"_PyPegen_run_parser*", SEAM_LAYER_COMPILER},
    };
    for (size_t i = 0; i < sizeof rules / sizeof *rules; i++) {
        if (fnmatch(rules[i].pattern, function, 0) == 0) {
            role->layer = rules[i].layer;
        }
    }
}

const SeamLanguage python_language = {
    .size = sizeof(SeamLanguage),
    .name = PYTHON_ADAPTER_NAME,
    .title = "CPython " PYTHON_RELEASES,
    .commands = (const char *const[]){"python3", "python", NULL},
    .trial =
        (const char *const[]){"-c", "import time\nwhile time.process_time() < 0.2: pass", NULL},
    .advice = "Install Python (on Debian and Ubuntu: apt install python3).",
    .classify = classify,
    .find_prefix = python_find_prefix,
};
