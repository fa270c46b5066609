/* Between the model's rows and the columns of profile.proto. */
#pragma once

#include "model/profile.h"

/* The caller frees the result. */
Bytes columns_encode(const Profile *profile);

/* Fills a new profile, which still has to be validated. */
bool columns_decode(const Bytes *encoded, Profile *profile, Error *error);
