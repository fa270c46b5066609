target_sources(seam_adapters_attach PRIVATE
  api.c attach.c bytecode_name.c calibrate.c calls.c define.c intercept.c library_name.c
  objects.c walk.c)
target_sources(seam_adapters_languages PRIVATE scan.c tokens.c)

# Counting calls needs seam_enter and seam_leave.
target_link_libraries(seam_adapters_attach INTERFACE $<LINK_ONLY:seam_scopes>)
