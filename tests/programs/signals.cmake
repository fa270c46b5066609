# They make bare system calls, by the recorder's own means.
seam_test_program(signals signals.c seam_private)
seam_test_program(dispatch dispatch.c seam_private)
