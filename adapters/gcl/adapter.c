/* GNU Common Lisp, in any image that it has saved. */
#include "code.h"
#include "hooks.h"
#include "kit/descriptor.h"
#include "language.h"
#include "recognize.h"
#include "walk.h"

const SeamAdapter gcl_adapter = {
    .size = sizeof(SeamAdapter),
    .name = GCL_ADAPTER_NAME,
    .context_size = sizeof(GclProcess),
    .uncopied_size = sizeof(GclProcess) - offsetof(GclProcess, tables),
    .recognize = gcl_recognize,
    .walk = gcl_walk,
    .unwind = gcl_unwind,
    .name_thread = IN_COMMAND(gcl_catch_up),
    .hook = IN_PROGRAM(gcl_hook),
    .language = IN_COMMAND(&gcl_language),
};
