/* The recorder's table behind seam_remember and seam_recall. */
#pragma once

#include <stdint.h>

/* Where seam_remember keeps its entries, for the collector to read. */
uintptr_t handle_cache_address(void);
uintptr_t handle_cache_salt_address(void);

/* Drops every entry, so that adapters define anew the functions that they meet. */
void handle_cache_forget(void);
