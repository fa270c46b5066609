/* Adds the script frames of Node.js to a sample. */
#pragma once

#include <seam/runtime.h>

SeamWalker node_walk;
