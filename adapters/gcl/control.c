/*
 * si::profile passes its arguments to libc's profil, so seam.lisp can reach us with no foreign
 * function. That import's slot is the one thing changed, and a saved image does not keep it.
 */
#include "control.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "hooked.h"
#include "naming.h"

/* What seam.lisp gives as the address to profile, with a scale of zero. */
enum {
    REQUEST_START = 0x5ea00000,
    REQUEST_STOP,
    REQUEST_CLEAR,
    REQUEST_TIME,
    REQUEST_FIRST_ROW,
    REQUEST_END = 0x5eb00000,
};

/* The characters of si::*profile-array*, which get one line that Lisp can read. */
typedef struct Reply {
    char *text;
    size_t capacity;
} Reply;

static void clear(GclTables *tables) {
    tables->counted_time = 0;
    for (size_t i = 0; gcl_function_at(tables, i); i++) {
        gcl_function_at(tables, i)->self = gcl_function_at(tables, i)->total = 0;
    }
}

static void describe(const GclFunction *function, char *text, size_t capacity) {
    const GclName *name = &function->name;
    Dl_info found = {0};
    if (name->text[0]) {
        snprintf(text, capacity, "%s%s%s", name->package, name->package[0] ? GCL_SEPARATOR : "",
                 name->text);
    } else if (function->kind > GCL_LINKED || !dladdr((void *)function->code.start, &found)) {
        snprintf(text, capacity, "(anonymous)");
    } else if (found.dli_sname) {
        snprintf(text, capacity, "%s", found.dli_sname);
    } else {
        snprintf(text, capacity, "%s+0x%" PRIxPTR, basename(found.dli_fname),
                 function->code.start -
                     (function->kind == GCL_FOREIGN ? (uintptr_t)found.dli_fbase : 0));
    }
}

/* Past the last row there is no reply. */
static void answer_row(const GclFunction *function, Reply reply) {
    static const char *const kinds[] = {[GCL_LOADED] = "compiled",
                                        [GCL_FREED] = "compiled",
                                        [GCL_INTERPRETED] = "interpreted",
                                        [GCL_LINKED] = "built-in",
                                        [GCL_FOREIGN] = "library"};
    char name[sizeof function->name + sizeof GCL_SEPARATOR];
    if (function) {
        describe(function, name, sizeof name);
        const bool is_c = function->kind == GCL_LINKED && !function->name.package[0];
        snprintf(reply.text, reply.capacity, "%" PRId64 " %" PRId64 " %s %s", function->self,
                 function->total, is_c ? "C" : kinds[function->kind], name);
    }
}

static void find_reply(SeamWalk *walk, void *context) {
    const Vm *vm = &(Vm){walk->memory, gcl_hooked};
    Reply *reply = context;
    GclSymbol symbol;
    if (gcl_read_symbol(vm, read_word(walk->memory, gcl_hooked->image.profile_array), &symbol)) {
        reply->text = (char *)gcl_string_text(vm, symbol.value, &reply->capacity);
    }
}

/* The figures stand still while they are stopped, so none of this needs the lock. */
static void answer(size_t request) {
    Reply reply = {0};
    seam_walk_here(find_reply, &reply);
    if (request >= REQUEST_FIRST_ROW) {
        answer_row(gcl_function_at(&gcl_hooked->tables, request - REQUEST_FIRST_ROW), reply);
        return;
    }
    const bool was_on = gcl_hooked->tables.is_counting;
    gcl_hooked->tables.is_counting = false;
    if (request == REQUEST_CLEAR) {
        clear(&gcl_hooked->tables);
    } else if (request == REQUEST_TIME) {
        gcl_finish_naming();
    }
    gcl_hooked->tables.is_counting =
        request == REQUEST_START || (was_on && request != REQUEST_STOP);
    snprintf(reply.text, reply.capacity, "%" PRId64 " %d", gcl_hooked->tables.counted_time, was_on);
}

static int take_profil(unsigned short *buffer, size_t size, size_t offset, unsigned scale) {
    if (scale != 0 || offset < REQUEST_START || offset >= REQUEST_END) {
        return profil(buffer, size, offset, scale);
    }
    answer(offset);
    return 0;
}

void gcl_control_listen(const SeamModule *module) {
    void *unbound = NULL;
    seam_module_redirect(module, "profil", (void *)take_profil, &unbound);
}
