seam_test_program(link_maps link_maps.c Seam::seam)
# It starts at 0x400000, and leaves unmapped gaps between its segments.
seam_test_program(link_maps_fixed link_maps.c Seam::seam -no-pie -Wl,-z,max-page-size=0x200000)
