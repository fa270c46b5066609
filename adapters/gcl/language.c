/* What the `seam` command knows of GCL. Names and layers all come from the running image. */
#include "language.h"

const SeamLanguage gcl_language = {
    .size = sizeof(SeamLanguage),
    .name = GCL_ADAPTER_NAME,
    .title = "GCL " GCL_RELEASE,
    .commands = (const char *const[]){"gcl", NULL},
    .trial = (const char *const[]){"-batch", "-eval",
                                   "(labels ((spin () (dotimes (i 500000)))) (spin))", NULL},
    .advice = "Install GCL (on Debian and Ubuntu: apt install gcl).",
};
