seam_adapter(s7_outside SHARED environments.c recognize.c walk.c)
