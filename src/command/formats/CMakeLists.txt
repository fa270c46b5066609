# Seam's own store, a folder for each family of other tools' formats, and load/, which picks one.

foreach(schema store/profile.proto pprof/pprof.proto)
  get_filename_component(folder ${schema} DIRECTORY)
  get_filename_component(name ${schema} NAME_WE)
  add_custom_command(
    OUTPUT ${generated}/${name}.pb-c.c ${generated}/${name}.pb-c.h
    COMMAND ${PROTOC_C} --proto_path=${CMAKE_CURRENT_SOURCE_DIR}/${folder} --c_out=${generated} ${name}.proto
    DEPENDS ${schema}
    VERBATIM)
endforeach()

seam_part(store command USES seam_model PkgConfig::libprotobuf-c PkgConfig::libzstd
  SOURCES ${generated}/profile.pb-c.c)
seam_part(import command USES seam_model)
seam_part(callgrind command USES seam_formats_import)
seam_part(json command USES seam_formats_import PkgConfig::yajl)
seam_part(firefox command USES seam_formats_json)
seam_part(folded command USES seam_formats_json)
seam_part(perf command USES seam_formats_import)
seam_part(pprof command USES seam_formats_import PkgConfig::libprotobuf-c
  SOURCES ${generated}/pprof.pb-c.c)
seam_part(pstats command USES seam_formats_import)
seam_part(xtrace command USES seam_formats_import)
seam_part(load command USES seam_formats_callgrind seam_formats_firefox seam_formats_folded
  seam_formats_perf seam_formats_pprof seam_formats_pstats seam_formats_store seam_formats_xtrace PkgConfig::zlib)

target_include_directories(seam_formats_pprof SYSTEM PUBLIC ${generated})
target_include_directories(seam_formats_store SYSTEM PUBLIC ${generated})
