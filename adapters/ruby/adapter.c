/* CRuby, with its JITs. */
#include "conventions.h"
#include "generated.h"
#include "hooks.h"
#include "kit/descriptor.h"
#include "language.h"
#include "recognize.h"
#include "threads.h"
#include "walk.h"

const SeamAdapter ruby_adapter = {
    .size = sizeof(SeamAdapter),
    .name = RUBY_ADAPTER_NAME,
    .context_size = sizeof(Ruby),
    .recognize = ruby_recognize,
    .walk = ruby_walk,
    .unwind = ruby_unwind,
    .name_thread = ruby_name_thread,
    .hook = IN_PROGRAM(ruby_hook),
    .language = IN_COMMAND(&ruby_language),
    .conventions = IN_COMMAND(&ruby_conventions),
};
