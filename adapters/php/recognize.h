/* Finds PHP in a process, and tells which release it is. */
#pragma once

#include "process.h"

bool php_recognize(const SeamModule *module, void *context);

/*
 * Returns whether the adapter can read this PHP. No exported variable has the release, so it is
 * known only once PHP has registered its extensions. Until then this returns false.
 */
bool php_identify(const Vm *vm);
