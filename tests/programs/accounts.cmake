seam_test_program(accounts accounts.c Seam::seam)
