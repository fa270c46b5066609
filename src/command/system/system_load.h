/* What /proc says of how busy the machine is. */
#pragma once

#include <stdbool.h>

/* Whether more threads want to run at this moment than there are processors for this process. */
bool system_load_is_over_capacity(void);
