seam_adapter_needs_x86_64("GCL")

seam_adapter(gcl
  SHARED address_map.c code.c definitions.c functions.c image.c interpreted.c naming.c objects.c recognize.c walk.c
  PROGRAM collections.c control.c hooked.c hooks.c
  COMMAND language.c)

configure_file(seam.lisp ${PROJECT_BINARY_DIR}/seam.lisp COPYONLY)
install(FILES seam.lisp DESTINATION ${CMAKE_INSTALL_DATADIR}/seam)
