target_sources(seam_adapters_attach PRIVATE
  api.c attach.c bytecode_name.c calibrate.c calls.c define.c intercept.c library_name.c
  objects.c walk.c)
target_sources(seam_adapters_languages PRIVATE scan.c tokens.c)
