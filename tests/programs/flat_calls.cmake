seam_test_program(flat_calls flat_calls.c Seam::seam)
