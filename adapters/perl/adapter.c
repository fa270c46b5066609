/* Perl 5. */
#include "hooks.h"
#include "kit/descriptor.h"
#include "language.h"
#include "process.h"
#include "recognize.h"
#include "walk.h"

const SeamAdapter perl_adapter = {
    .size = sizeof(SeamAdapter),
    .name = PERL_ADAPTER_NAME,
    .context_size = sizeof(Perl),
    .recognize = perl_recognize,
    .walk = perl_walk,
    .hook = IN_PROGRAM(perl_hook),
    .language = IN_COMMAND(&perl_language),
    .conventions = IN_COMMAND(&perl_conventions),
};
