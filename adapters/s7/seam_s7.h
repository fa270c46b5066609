/* Seam for s7 Scheme. Compile seam_s7.c in place of s7.c, and call this after s7_init. */
#ifndef SEAM_S7_H
#define SEAM_S7_H

#include "s7.h"

#ifdef __cplusplus
extern "C" {
#endif

/*
 * Profiles the functions that `scheme` defines from now on while Seam is on, and gives it
 * show-profile, clear-profile and profile-port. s7_free undoes it. False if memory is short.
 */
bool seam_s7_attach(s7_scheme *scheme);

#ifdef __cplusplus
}
#endif

#endif
