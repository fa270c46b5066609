seam_adapter_needs_x86_64(Ruby)
seam_adapter(ruby
  SHARED frames.c generated.c instructions.c layers.c layout.c listing.c objects.c recognize.c
         threads.c walk.c
  PROGRAM calls.c collections.c hooks.c
  COMMAND conventions.c language.c)
