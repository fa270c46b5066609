seam_adapter(lua
  SHARED bytecode_name.c code_range.c coroutines.c define.c helpers.c hook_check.c layout.c
    library_name.c listing.c objects.c opcodes.c recognize.c votes.c walk.c common/description.c
    common/table_search.c
  PROGRAM allocator.c api.c calibrate.c calls.c hooked.c hooks.c intercept.c common/loads.c
  COMMAND conventions.c language.c scan.c tokens.c
  HOT common/loads.c)
