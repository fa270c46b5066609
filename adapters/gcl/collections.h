/* Times GCL's collections, and measures its heap. */
#pragma once

/* Takes the collector's hooks, until an image is saved: that must hold no address of ours. */
void gcl_collections_watch(void);

void gcl_measure_heap(void);
