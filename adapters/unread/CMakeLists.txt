seam_adapter(unread SHARED recognize.c COMMAND conventions.c)
