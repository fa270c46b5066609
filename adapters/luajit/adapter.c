/* LuaJIT 2.1, in a program or library that exports its C API. */
#include "build.h"
#include "hooks.h"
#include "kit/descriptor.h"
#include "language.h"
#include "recognize.h"
#include "unwind.h"
#include "walk.h"

const SeamAdapter luajit_adapter = {
    .size = sizeof(SeamAdapter),
    .name = LUAJIT_ADAPTER_NAME,
    .context_size = sizeof(Build),
    .recognize = luajit_recognize,
    .walk = luajit_walk,
    .unwind = luajit_unwind,
    .hook = IN_PROGRAM(luajit_hook),
    .language = IN_COMMAND(&luajit_language),
};
