#pragma once

#include <stdint.h>

/* Where seam_remember keeps its entries, for the collector to read. */
uintptr_t memo_address(void);
