seam_adapter(python
  HANDLER builtins.c callees.c code.c generated.c instruction_sets.c instructions.c lines.c listing.c
    objects.c frames.c walk.c
  PROGRAM allocations.c api.c attach.c calls.c collections.c layouts.c
  COMMAND language.c)
