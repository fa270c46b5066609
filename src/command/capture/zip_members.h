/* Reads a script that its runtime has loaded from inside a zip file. */
#pragma once

#include <stdbool.h>

#include "base/root.h"

/* `path` goes on past the archive, as in "/srv/app.pyz/shop/cart.py". A longer one is not read. */
bool zip_member_read(Root root, const char *path, size_t limit, Bytes *contents);
