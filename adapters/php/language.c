#include "language.h"

#include "kit/patterns.h"
#include "process.h"

/* For a PHP that has symbols. It exports none of these. */
static void classify(const char *function, SeamRole *role) {
    static const char *const compilers[] = {"zend_jit_trace_hot_*", "zend_jit_compile_*_trace*",
                                            "zend_real_jit_func*", "cache_script_in_*", NULL};
    if (matches_any(compilers, function)) {
        role->layer = SEAM_LAYER_COMPILER;
    }
}

const SeamLanguage php_language = {
    .size = sizeof(SeamLanguage),
    .name = PHP_ADAPTER_NAME,
    .title = "PHP " PHP_RELEASES,
    .commands = (const char *const[]){"php", NULL},
    .trial =
        (const char *const[]){"-r", "function f() { for ($i = 0; $i < 3e7; $i++); } f();", NULL},
    .advice = "Install PHP (on Debian and Ubuntu: apt install php-cli).",
    .classify = classify,
};
