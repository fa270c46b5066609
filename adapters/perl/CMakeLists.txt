seam_adapter(perl
  SHARED contexts.c functions.c hosts.c objects.c ops.c recognize.c walk.c
  PROGRAM hooks.c
  COMMAND language.c)
