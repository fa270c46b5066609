/* The recorder's side of api/host.h. */
#pragma once

#include "api/host.h"

/* Changes whenever an address may have come to mean other generated code. */
uint32_t host_code_generation(void);
