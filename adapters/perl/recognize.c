#include "recognize.h"

#include "kit/modules.h"
#include "kit/warnings.h"
#include "process.h"

/* Each row is generated from perl.offsets and one release's headers. */
static const Layout layouts[] = {
#include "layouts.inc"
};

static const Layout *layout_of(unsigned minor) {
    for (size_t i = 0; i < COUNT(layouts); i++) {
        if (layouts[i].minor == minor) {
            return &layouts[i];
        }
    }
    return NULL;
}

static uint8_t read_byte(const SeamModule *module, const char *name) {
    uint8_t byte = 0;
    return READ(module_memory(module), module_address(module, name), &byte) ? byte : 0;
}

/* Perl lists the options that change its structs, so that extensions can check them. */
static bool has_usual_structs(Perl *perl, const SeamModule *module) {
    char options[1024];
    read_string(module_memory(module), module_address(module, "PL_bincompat_options"), options,
                sizeof options);
    perl->has_threads = has_word(options, "USE_ITHREADS");
    return has_word(options, "USE_64_BIT_INT") && !has_word(options, "USE_LONG_DOUBLE") &&
           !has_word(options, "USE_QUADMATH") && !has_word(options, "DEBUG_LEAKING_SCALARS") &&
           (perl->has_threads || !has_word(options, "MULTIPLICITY"));
}

static void find_symbols(Perl *perl, const SeamModule *module) {
    if (!perl->has_threads) {
#define FIND(name, symbol) perl->layout.variables.name = module_address(module, "PL_" #symbol);
        PERL_VARIABLES(FIND)
#undef FIND
    }
    perl->op_functions = module_address(module, "PL_ppaddr");
    perl->op_names = module_address(module, "PL_op_name");
    perl->op_descriptions = module_address(module, "PL_op_desc");
    perl->debugging_loop = module_address(module, "Perl_runops_debug");
    perl->perl_run = module_address(module, "perl_run");
    perl->perl_parse = module_address(module, "perl_parse");
    perl->eval_sv = module_address(module, "Perl_eval_sv");
    perl->call_sv = module_address(module, "Perl_call_sv");
    perl->lexer = module_address(module, "Perl_yylex");
    /* From 5.38, the functions of the ops are not exported. */
    const Vm *vm = &(Vm){module_memory(module), perl, 0};
    perl->pp_entersub = item_at(vm, perl->op_functions, perl->layout.op_entersub);
    perl->pp_require = item_at(vm, perl->op_functions, perl->layout.op_require);
    perl->pp_entereval = item_at(vm, perl->op_functions, perl->layout.op_entereval);
    perl->pp_entertry = item_at(vm, perl->op_functions, perl->layout.op_entertry);
}

/* Returns why it cannot, or NULL. */
static const char *describe(Perl *perl, const SeamModule *module, uintptr_t loop) {
    const Layout *layout = layout_of(read_byte(module, "PL_version"));
    if (!layout || read_byte(module, "PL_revision") != 5) {
        return "Seam reads the stable releases of Perl " PERL_RELEASES ".";
    }
    if (perl->module.start && perl->module.start != module->start) {
        return "it is the second Perl in its process.";
    }
    if (!has_usual_structs(perl, module)) {
        return "it was built with an option that changes its structs, such as -Duselongdouble.";
    }
    perl->layout = *layout;
    perl->module = module_extent(module);
    perl->loop = loop;
    find_symbols(perl, module);
    seam_code_mark(module->start, module->end, SEAM_LAYER_RUNTIME);
    mark_function(perl->loop, SEAM_LAYER_SCRIPT);
    mark_function(perl->debugging_loop, SEAM_LAYER_SCRIPT);
    mark_function(module_address(module, "Perl_yyparse"), SEAM_LAYER_COMPILER);
    return NULL;
}

static StringBuffer read_version(const SeamModule *module) {
    static const char *const parts[] = {"PL_revision", "PL_version", "PL_subversion"};
    StringBuffer version = {0};
    for (size_t i = 0; i < COUNT(parts) && module_address(module, parts[i]); i++) {
        buffer_add(&version, i > 0 ? "." : "");
        buffer_add_integer(&version, read_byte(module, parts[i]));
    }
    return version;
}

bool perl_recognize(const SeamModule *module, void *context) {
    const uintptr_t loop = module_address(module, "Perl_runops_standard");
    if (!loop) {
        return false;
    }
    const StringBuffer version = read_version(module);
    return register_or_refuse((SeamRuntimeInfo){.name = "Perl",
                                                .version = version.letters,
                                                .address = loop,
                                                .language = PERL_ADAPTER_NAME,
                                                .capabilities = SEAM_OPENS_SCRIPTS},
                              describe(context, module, loop));
}
