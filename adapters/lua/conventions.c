/* Where Lua and LuaJIT keep their modules. */
#include "conventions.h"

static const SeamPackageFolder folders[] = {
    {"lua/5.*", SEAM_PACKAGE_INSTALLED},      {"share/luajit-*", SEAM_PACKAGE_STANDARD},
    {"lualib", SEAM_PACKAGE_INSTALLED},       {"nvim/runtime/lua", SEAM_PACKAGE_STANDARD},
    {"pack/*/start", SEAM_PACKAGE_INSTALLED}, {"pack/*/opt", SEAM_PACKAGE_INSTALLED},
    {"nvim/lazy", SEAM_PACKAGE_INSTALLED},    {0},
};

const SeamConventions lua_conventions = {
    .size = sizeof(SeamConventions),
    .package_folders = folders,
    .plumbing = (const SeamPlumbing[]){{"", "require", SEAM_PLUMBING_LOADS}, {0}},
    .launchers = (const char *const[]){"lua", "lua5?", "lua5.?", "luajit", "luajit-*", NULL},
    .top_level = "(main chunk)",
    .index_files = (const char *const[]){"init.lua", NULL},
    .module_separator = '.',
};
