seam_adapter(python
  SHARED builtins.c callees.c code.c dicts.c frames.c generated.c instruction_sets.c instructions.c layouts.c
    lines.c listing.c objects.c recognize.c thread_names.c walk.c
  PROGRAM allocations.c api.c calls.c collections.c greenlet_hooks.c hooks.c thread_hooks.c
  COMMAND containers.c conventions.c coroutines.c greenlets.c language.c prefixes.c tasks.c)
