/* It has no scanner: its functions give their language as Lua's, and so get that adapter's. */
#include "language.h"

const SeamLanguage luajit_language = {
    .size = sizeof(SeamLanguage),
    .name = LUAJIT_ADAPTER_NAME,
    .title = "LuaJIT 2.1",
    .interpreter = "lj_BC_FUNCC",
    .commands = (const char *const[]){"luajit", NULL},
    .trial = (const char *const[]){"-joff", "-e",
                                   "repeat for i = 1, 1e5 do end until os.clock() > 0.1", NULL},
    .advice = "Install LuaJIT 2.1 (on Debian and Ubuntu: apt install luajit).",
};
