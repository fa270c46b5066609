seam_test_program(named named.c Seam::seam_static)
