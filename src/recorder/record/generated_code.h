/* The code registry of seam/runtime.h. It keeps nothing: the collector works out what was where. */
#pragma once

#include <stdint.h>

/* Changes whenever an address may have come to mean other code. */
uint32_t code_generation(void);
