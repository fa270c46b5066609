seam_unit_test(adapters seam_in_program seam_adapter_host)
target_link_options(unit_adapters PRIVATE LINKER:--build-id=0x0123456789abcdef LINKER:--export-dynamic)
