/* Go makes its threads without libc, where the recorder would not see them, so a Go program is
 * sampled from outside. */
#pragma once

#include <stdbool.h>

bool go_refuses_recorder(void);
