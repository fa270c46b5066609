seam_adapter(shell SHARED bash.c frames.c recognize.c zsh.c PROGRAM hooks.c COMMAND conventions.c language.c
  HOT bash.c frames.c zsh.c)
