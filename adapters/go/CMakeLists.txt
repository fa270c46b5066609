seam_adapter(go SHARED recognize.c stacks.c table.c unwind.c PROGRAM refusal.c COMMAND conventions.c
  HOT refusal.c)
