#include "warnings.h"

#include "string_buffer.h"

static StringBuffer begin_warning(const char *runtime, const char *version) {
    StringBuffer message = {0};
    buffer_add(&message, version[0] ? runtime : "This");
    buffer_add(&message, " ");
    buffer_add(&message, version[0] ? version : runtime);
    buffer_add(&message, " has native stacks only: ");
    return message;
}

void warn_of_native_stacks(const char *runtime, const char *version, const char *cause) {
    StringBuffer message = begin_warning(runtime, version);
    buffer_add(&message, cause);
    seam_warn(message.letters);
}

void warn_of_unknown_version(const char *runtime, const char *version, const char *known) {
    StringBuffer message = begin_warning(runtime, version);
    buffer_add(&message, "Seam reads ");
    buffer_add(&message, known);
    buffer_add(&message, ".");
    seam_warn(message.letters);
}

bool register_or_refuse(SeamRuntimeInfo info, const char *problem) {
    if (problem) {
        warn_of_native_stacks(info.name, info.version, problem);
        info =
            (SeamRuntimeInfo){.name = info.name, .version = info.version, .address = info.address};
    }
    info.size = sizeof info;
    seam_runtime_register(&info);
    return !problem;
}
