# They make bare system calls, by the recorder's own means.
seam_test_program(signals signals.c seam_common_headers)
seam_test_program(dispatch dispatch.c seam_common_headers)
