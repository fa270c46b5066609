/* For a folder's adapter.c, which is compiled once for the program and once for the command. */
#pragma once

#include <seam/adapter.h>

/* A field of the SeamAdapter whose code is linked into one side alone. */
#if SEAM_IS_PROGRAM
#define IN_PROGRAM(value) (value)
#define IN_COMMAND(value) NULL
#else
#define IN_PROGRAM(value) NULL
#define IN_COMMAND(value) (value)
#endif
