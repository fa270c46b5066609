#include "recognize.h"

#include "kit/modules.h"
#include "kit/string_buffer.h"
#include "kit/warnings.h"

static void register_runtime(const Php *php, const char *version) {
    seam_runtime_register(&(SeamRuntimeInfo){.size = sizeof(SeamRuntimeInfo),
                                             .name = "PHP",
                                             .version = version,
                                             .address = php->module.start,
                                             .language = PHP_ADAPTER_NAME});
}

/* Every PHP has this extension, which has the version of PHP itself. */
static bool read_standard_extension(const Vm *vm, Extension *extension) {
    enum { MOST_EXTENSIONS = 512 };
    const uintptr_t buckets = read_word(vm->memory, vm->php->extensions + TABLE_BUCKETS);
    const uint32_t count = (uint32_t)read_word(vm->memory, vm->php->extensions + TABLE_USED);
    for (size_t i = 0; i < count && i < MOST_EXTENSIONS; i++) {
        char name[sizeof "standard" + 1];
        if (READ(vm->memory, read_word(vm->memory, buckets + i * BUCKET_SIZE), extension)) {
            read_string(vm->memory, extension->name, name, sizeof name);
            if (strcmp(name, "standard") == 0) {
                return true;
            }
        }
    }
    return false;
}

static void accept_or_refuse(const Vm *vm, const Extension *standard) {
    Php *php = vm->php;
    const Layout *layout = php_layout_find(standard->api);
    char version[32];
    read_string(vm->memory, standard->version, version, sizeof version);
    register_runtime(php, version);
    if (!layout) {
        warn_of_unknown_version("PHP", version, "PHP " PHP_RELEASES);
    } else if (standard->is_thread_safe || !php->globals) {
        warn_of_native_stacks("PHP", version, "it is a thread-safe (ZTS) build.");
    } else if (standard->is_debug) {
        warn_of_native_stacks("PHP", version, "it is a debug build.");
    } else {
        php->layout = *layout;
        php->is_readable = true;
        seam_code_mark(php->module.start, php->module.start + php->module.length,
                       SEAM_LAYER_RUNTIME);
    }
}

bool php_identify(const Vm *vm) {
    Extension standard;
    if (!vm->php->is_identified && read_standard_extension(vm, &standard) &&
        !atomic_exchange(&vm->php->is_identified, true)) {
        accept_or_refuse(vm, &standard);
    }
    return vm->php->is_readable;
}

static void mark_entry_points(const SeamModule *module) {
    MARK_EXPORTS(module, SEAM_LAYER_SCRIPT, "execute_ex");
    MARK_EXPORTS(module, SEAM_LAYER_GC, "zend_gc_collect_cycles");
    MARK_EXPORTS(module, SEAM_LAYER_COMPILER, "compile_file", "compile_string",
                 "zend_optimize_script", "zend_jit_script", "zend_jit_op_array");
}

/*
 * One build has an extension built in, where another has it as a library. These are part of the VM
 * in both. Other extensions keep their native frames, as their authors would want.
 */
static bool is_bundled_extension(const SeamModule *module) {
    static const char names[] =
        "bcmath.so bz2.so calendar.so ctype.so curl.so dom.so exif.so ffi.so fileinfo.so gd.so "
        "gettext.so gmp.so iconv.so intl.so mbstring.so mysqli.so mysqlnd.so opcache.so pdo.so "
        "pdo_mysql.so pdo_pgsql.so pdo_sqlite.so pgsql.so phar.so posix.so simplexml.so soap.so "
        "sockets.so sodium.so sqlite3.so tokenizer.so xml.so xmlreader.so xmlwriter.so xsl.so "
        "zip.so";
    return (module_address(module, "get_module") ||
            module_address(module, "zend_extension_entry")) &&
           has_word(names, path_base_name(module->path));
}

bool php_recognize(const SeamModule *module, void *context) {
    if (!module_address(module, "php_module_startup")) {
        if (is_bundled_extension(module)) {
            seam_code_mark(module->start, module->end, SEAM_LAYER_RUNTIME);
            mark_entry_points(module);
        }
        return false;
    }
    /* A server may unload its PHP and load it again, so the latest one counts. */
    Php *php = context;
    *php = (Php){.module = module_extent(module),
                 .globals = module_address(module, "executor_globals"),
                 .extensions = module_address(module, "module_registry"),
                 .execute = module_address(module, "execute_ex"),
                 .fiber_routines = {module_address(module, "make_fcontext"),
                                    module_address(module, "jump_fcontext")},
                 .frameless_functions = module_address(module, "zend_flf_functions"),
                 .frameless_handlers = module_address(module, "zend_flf_handlers")};
    const Vm vm = {module_memory(module), php};
#if defined(__x86_64__)
    php->interpreter = x86_read_prologue(vm.memory, php->execute);
#endif
    mark_entry_points(module);
    register_runtime(php, NULL);
    php_identify(&vm);
    return true;
}
