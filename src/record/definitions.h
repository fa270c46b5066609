/* The parts of seam/runtime.h that describe things to the collector. */
#pragma once

/* Notes the working directory: a script's path may be relative to it after a chdir. */
void definitions_start(void);
