seam_test_program(launcher launcher.c)
seam_test_program(launcher_static launcher.c -static)
