/* Reports the objects on Java's heap that JVMTI samples, for `seam record --alloc`. */
#pragma once

#include <jni.h>

/* Call it once the VM has been made. It warns if the VM refuses. */
void hotspot_allocations_start(JavaVM *vm);

/* For a VM that Seam's agent cannot join. */
void hotspot_allocations_warn(void);
