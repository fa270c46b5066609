#pragma once

#include <seam/runtime.h>

SeamWalker node_walk;
