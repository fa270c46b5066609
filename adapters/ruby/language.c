#include "language.h"

#include "kit/patterns.h"
#include "process.h"

static void classify(const char *function, SeamRole *role) {
    if (matches_any(STRINGS("vm_exec_core*"), function)) {
        role->layer = SEAM_LAYER_SCRIPT;
    } else if (matches_any(STRINGS("gc_start", "gc_start.*", "garbage_collect*", "gc_continue*",
                                   "gc_rest", "gc_rest.*", "gc_marks*", "gc_sweep*"),
                           function)) {
        role->layer = SEAM_LAYER_GC;
    } else if (matches_any(STRINGS("yycompile*", "ruby_yyparse*", "pm_parse*", "pm_iseq_new*",
                                   "pm_iseq_compile_node*", "yjit::*", "zjit::*"),
                           function)) {
        role->layer = SEAM_LAYER_COMPILER;
    }
}

const SeamLanguage ruby_language = {
    .size = sizeof(SeamLanguage),
    .name = RUBY_ADAPTER_NAME,
    .title = "Ruby " RUBY_RELEASES,
    .commands = (const char *const[]){"ruby", NULL},
    .trial = (const char *const[]){"--disable-gems", "-e", "def f = 2_000_000.times {}; f", NULL},
    .advice = "Install Ruby (on Debian and Ubuntu: apt install ruby).",
    .interpreter = "vm_exec_core",
    .classify = classify,
};
