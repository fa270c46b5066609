seam_adapter(php
  SHARED frames.c functions.c layout.c listing.c recognize.c unwind.c walk.c
  PROGRAM calls.c hooks.c
  COMMAND conventions.c language.c)
