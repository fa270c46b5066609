seam_adapter_needs_x86_64("Cog")

seam_adapter(cog
  SHARED bytecodes.c checks.c code.c frames.c innermost.c names.c objects.c recognize.c statistics.c walk.c
  PROGRAM hooks.c
  COMMAND language.c)
