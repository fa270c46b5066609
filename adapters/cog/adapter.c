/* Cog, the virtual machine of Pharo and Squeak, with a 64-bit Spur image. */
#include "hooks.h"
#include "kit/descriptor.h"
#include "language.h"
#include "process.h"
#include "recognize.h"
#include "walk.h"

const SeamAdapter cog_adapter = {
    .size = sizeof(SeamAdapter),
    .name = "cog",
    .context_size = sizeof(CogProcess),
    .uncopied_size = sizeof(CogProcess) - offsetof(CogProcess, tables),
    .recognize = cog_recognize,
    .walk = cog_walk,
    .unwind = cog_unwind,
    .hook = IN_PROGRAM(cog_hook),
    .language = IN_COMMAND(&cog_language),
};
