#include "warnings.h"

#include "string_buffer.h"

void warn_of_unknown_version(const char *runtime, const char *version, const char *known) {
    Phrase message = {0};
    phrase_add(&message, version[0] ? runtime : "This");
    phrase_add(&message, " ");
    phrase_add(&message, version[0] ? version : runtime);
    phrase_add(&message, " has native stacks only: Seam reads ");
    phrase_add(&message, known);
    phrase_add(&message, ".");
    seam_warn(message.letters);
}

void register_unwalked(const SeamModule *module, const char *runtime, const char *language,
                       const char *advice) {
    seam_runtime_register(&(SeamRuntimeInfo){.size = sizeof(SeamRuntimeInfo),
                                             .name = runtime,
                                             .address = module->start,
                                             .language = language});
    Phrase message = {0};
    phrase_add(&message, runtime);
    phrase_add(&message, " has native stacks only, unless Seam starts it.");
    phrase_add(&message, advice[0] ? " " : "");
    phrase_add(&message, advice);
    seam_warn(message.letters);
}
