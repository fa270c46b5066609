seam_adapter_needs_x86_64("LuaJIT")

seam_adapter(luajit
  SHARED builtins.c bytecode_name.c define.c inspect.c interpreter.c listing.c measures.c objects.c recognize.c
    snapshots.c stack.c trace.c unwind.c walk.c
  PROGRAM allocator.c calibrate.c hooks.c
  COMMAND language.c)
