/* Tells whether a loaded module holds LuaJIT, and fills in the context. */
#pragma once

#include "build.h"

bool luajit_recognize(const SeamModule *module, void *context);

/* Whether a file's name says that it holds only LuaJIT, and no host. */
bool luajit_is_named_for_it(const char *path);

/* Names the runtime. With a `failure`, it warns instead. */
void luajit_register(Build *build, const SeamModule *module, const char *failure);
