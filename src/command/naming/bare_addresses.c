#include "naming/bare_addresses.h"

#include <gelf.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/memory.h"
#include "symbolize/binary.h"

typedef struct OpenModule {
    Binary *binary;
    ARRAY(GElf_Phdr) segments;
    bool is_tried;
} OpenModule;

static void read_segments(Elf *elf, OpenModule *module) {
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
        if (segment.p_type == PT_LOAD) {
            ARRAY_PUSH(&module->segments, segment);
        }
    }
}

static void open_module(const Profile *profile, const Module *row, int64_t written,
                        OpenModule *module) {
    const char *path = profile_string(profile, row->path);
    struct stat status;
    ElfFile file;
    module->is_tried = true;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
        (!row->build_id &&
         (status.st_ino != row->inode || clock_nanoseconds(status.st_mtim) > written))) {
        return;
    }
    if (!elf_file_open(&file, path)) {
        return;
    }
    read_segments(file.elf, module);
    module->binary = binary_open(file, path);
    if (row->build_id &&
        strcmp(binary_build_id(module->binary), profile_string(profile, row->build_id)) != 0) {
        binary_close(module->binary);
        module->binary = NULL;
    }
}

/* The frame of the function that holds an offset in the module, whatever is inlined there. */
static SourceFrame find_frame(const OpenModule *module, bool is_relative, uint64_t offset) {
    SourceFrames frames = {0};
    ARRAY_EACH(segment, &module->segments) {
        const uint64_t start =
            is_relative ? segment->p_vaddr - module->segments.items[0].p_vaddr : segment->p_offset;
        if (module->binary && offset - start < segment->p_filesz) {
            binary_resolve(module->binary, offset - start + segment->p_vaddr, 0, &frames);
        }
    }
    const SourceFrame frame = frames.count > 0 ? frames.items[0] : (SourceFrame){0};
    ARRAY_FREE(&frames);
    return frame;
}

static void name_location(Profile *profile, Interner *named, const SourceFrame *frame,
                          Location *location) {
    OWNED_STRING name = source_frame_title(frame);
    const Function function = {.name = profile_add_string(profile, name),
                               .signature = profile_add_string(profile, frame->signature),
                               .file = profile_add_string(profile, frame->function_file),
                               .line = frame->function_line,
                               .module = profile->functions.items[location->function].module,
                               .layer = location->layer};
    FunctionId *id = interner_put(named, &function, sizeof function);
    if (!*id) {
        *id = profile->functions.count;
        ARRAY_PUSH(&profile->functions, function);
    }
    location->function = *id;
    location->file = profile_add_string(profile, frame->file);
    location->line = frame->line;
}

static bool has_addresses(const Profile *profile) {
    ARRAY_EACH(function, &profile->functions) {
        if (function->address) {
            return true;
        }
    }
    return false;
}

void bare_addresses_name(Profile *profile, const char *path) {
    if (!has_addresses(profile)) {
        return;
    }
    OpenModule *modules = memory_allocate(profile->modules.count, sizeof *modules);
    Interner named = INTERNER_OF(FunctionId);
    struct stat status;
    const int64_t written =
        stat(path, &status) == 0 ? clock_nanoseconds(status.st_mtim) : clock_now(CLOCK_REALTIME);
    unsetenv("DEBUGINFOD_URLS");
    ARRAY_EACH(location, &profile->locations) {
        const Function *function = &profile->functions.items[location->function];
        OpenModule *module = &modules[function->module];
        if (!function->address || !function->module) {
            continue;
        }
        const Module *row = &profile->modules.items[function->module];
        if (!module->is_tried) {
            open_module(profile, row, written, module);
        }
        const SourceFrame frame = find_frame(module, row->is_relative, function->address);
        if (frame.name && frame.name[0]) {
            name_location(profile, &named, &frame, location);
        }
    }
    /* In a saved profile, a relative address would pass for an offset in the file. */
    ARRAY_EACH(function, &profile->functions)
        function->address =
            profile->modules.items[function->module].is_relative ? 0 : function->address;
    for (ModuleId id = 1; id < profile->modules.count; id++) {
        binary_close(modules[id].binary);
        ARRAY_FREE(&modules[id].segments);
    }
    interner_free(&named);
    free(modules);
}
