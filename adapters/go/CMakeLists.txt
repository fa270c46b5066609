seam_adapter(go HANDLER library.c table.c unwind.c PROGRAM recognize.c)
