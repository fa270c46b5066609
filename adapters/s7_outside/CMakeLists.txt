seam_adapter(s7_outside SHARED environments.c interpreters.c recognize.c walk.c)
