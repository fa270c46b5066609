#include "hooks.h"

#include "kit/modules.h"
#include "process.h"

void perl_hook(const SeamModule *module, void *context) {
    const Perl *perl = context;
    if (perl->module.start != module->start) {
        return;
    }
    if (seam_wants_allocations()) {
        seam_teardown_mark(module_address(module, "perl_destruct"));
    }
    if (seam_wants_calls()) {
        seam_warn("Perl's calls are not counted: its only hook for calls is the debugger's, which "
                  "changes how a program runs.");
    }
}
