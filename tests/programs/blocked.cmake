seam_test_program(blocked blocked.c Seam::seam)
