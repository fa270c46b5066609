seam_adapter_needs_x86_64("Node")

seam_adapter(node
  SHARED awaits.c build.c code.c functions.c heap.c maglev.c positions.c recognize.c script_text.c scripts.c spaces.c
    unwind.c walk.c wasm.c wasm_names.c
  PROGRAM allocations.c hooks.c isolates.c worker_names.c
  COMMAND conventions.c helper_threads.c language.c)
