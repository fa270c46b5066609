/* Shows record/script_loads.h the files that a runtime opens. Other modules' calls are left alone.
 */
#pragma once

#include <seam/runtime.h>

/* Does nothing unless the module's runtime has just been registered with `opens_scripts`. */
void opens_watch(const SeamModule *module);
