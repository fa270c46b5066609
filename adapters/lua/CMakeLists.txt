seam_adapter(lua
  HANDLER allocator.c api.c attach.c bytecode_name.c calibrate.c calls.c define.c intercept.c library_name.c
    listing.c objects.c opcodes.c walk.c common/description.c common/table_search.c
  COMMAND scan.c tokens.c)
