/* The threads that Node.js starts for itself. Most releases leave them with the program's name. */
#pragma once

/* The language's `name_helper_thread`. */
const char *node_name_helper_thread(const char *routine);
