seam_test_program(masters masters.c)
