seam_adapter_needs_x86_64("Node")

seam_adapter(node
  SHARED code.c functions.c heap.c maglev.c positions.c recognize.c scripts.c spaces.c unwind.c walk.c
  PROGRAM build.c hooks.c isolates.c
  COMMAND conventions.c language.c)
