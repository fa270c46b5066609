/* Ruby's API can be called once the program's call of ruby_init or ruby_setup has returned. */
#include "hooks.h"

#include "calls.h"
#include "collections.h"
#include "kit/hooks.h"

static Ruby *ruby;
static bool is_awaited;

static void watch_vm(void) {
    static bool is_watched;
    const SeamModule module = module_at((const void *)ruby->module.start);
    if (!is_watched) {
        is_watched = true;
        ruby_tell_collections_apart(&module);
        if (seam_wants_calls()) {
            ruby_watch_calls(&module, ruby);
        }
    }
}

static void init_and_watch(void) {
    const SeamModule module = module_at((const void *)ruby->module.start);
    void (*init)(void) = seam_module_symbol(&module, "ruby_init");
    init();
    watch_vm();
}

static int set_up_and_watch(void) {
    const SeamModule module = module_at((const void *)ruby->module.start);
    int (*set_up)(void) = seam_module_symbol(&module, "ruby_setup");
    const int state = set_up();
    if (state == 0) {
        watch_vm();
    }
    return state;
}

static void await_start(const SeamModule *host) {
    void *unused = NULL;
    is_awaited |= seam_module_redirect(host, "ruby_init", (void *)init_and_watch, &unused);
    is_awaited |= seam_module_redirect(host, "ruby_setup", (void *)set_up_and_watch, &unused);
}

void ruby_hook(const SeamModule *module, void *context) {
    if (((Ruby *)context)->module.start != module->start || ruby) {
        return;
    }
    ruby = context;
    ruby_watch_collections(module, ruby);
    const SeamModule program = program_module();
    await_start(&program);
    if (!is_awaited && seam_wants_calls()) {
        seam_warn("Ruby's calls are not counted: Seam counts them only in a program that is linked "
                  "to libruby, and starts it itself.");
    }
}
