#include "layout.h"

#include <string.h>

#include "blob.h"
#include "language.h"
#include "z_heap.h"

typedef struct Search {
    const Vm *vm;
    const JvmTables *tables;
    bool has_missed;
} Search;

static JvmField maybe(const Search *search, const char *owner, const char *name) {
    return hotspot_tables_field(search->tables, owner, name);
}

static JvmField first_of(JvmField newer, JvmField older) {
    return newer.size ? newer : older;
}

/* `newer` is what later releases have in its place. */
static JvmField either(Search *search, JvmField newer, const char *owner, const char *name) {
    const JvmField field = newer.size ? newer : maybe(search, owner, name);
    search->has_missed |= field.size == 0;
    return field;
}

static JvmField need(Search *search, const char *owner, const char *name) {
    return either(search, (JvmField){0}, owner, name);
}

static size_t need_size(Search *search, const char *type) {
    const size_t size = hotspot_tables_size(search->tables, type);
    search->has_missed |= size == 0;
    return size;
}

/* `object` is zero for a static field. */
static uintptr_t value_of(Search *search, uintptr_t object, const char *owner, const char *name) {
    return hotspot_get(search->vm, object, need(search, owner, name));
}

static void find_code_heaps(Search *search, JvmLayout *layout) {
    layout->heap_count = 0;
    const uintptr_t list = value_of(search, 0, "CodeCache", "_heaps");
    const JvmField length =
        either(search, maybe(search, "GrowableArrayBase", "_len"), "GenericGrowableArray", "_len");
    const size_t count = list ? hotspot_get(search->vm, list, length) : 0;
    const uintptr_t items = list ? value_of(search, list, "GrowableArray<int>", "_data") : 0;
    search->has_missed |= !items || count > JVM_MAX_CODE_HEAPS;
    for (size_t i = 0; i < count && !search->has_missed; i++) {
        const uintptr_t heap = hotspot_word(search->vm, items, i);
        const uintptr_t space = heap + need(search, "CodeHeap", "_memory").offset;
        const uintptr_t map = heap + need(search, "CodeHeap", "_segmap").offset;
        layout->heaps[layout->heap_count++] =
            (JvmCodeHeap){.reserved = {value_of(search, space, "VirtualSpace", "_low_boundary"),
                                       value_of(search, space, "VirtualSpace", "_high_boundary")},
                          .committed_end_at = space + need(search, "VirtualSpace", "_high").offset,
                          .segment_map = value_of(search, map, "VirtualSpace", "_low_boundary"),
                          .segment_bits = value_of(search, heap, "CodeHeap", "_log2_segment_size")};
    }
    layout->block.size = need_size(search, "HeapBlock");
    layout->block.used = need(search, "HeapBlock::Header", "_used");
}

static void find_blob_fields(Search *search, JvmLayout *layout) {
    const char *const type = "CodeBlob";
    layout->blob.name = need(search, type, "_name");
    layout->blob.frame_size = need(search, type, "_frame_size");
    layout->blob.frame_complete = need(search, type, "_frame_complete_offset");
    layout->blob.code_start =
        either(search, maybe(search, type, "_code_offset"), type, "_code_begin");
    layout->blob.code_end = either(search, maybe(search, type, "_code_end"), type, "_data_offset");
    layout->blob.relocation_size = maybe(search, type, "_relocation_size");
    layout->blob.mutable_data = maybe(search, type, "_mutable_data");
}

static void find_nmethod_fields(Search *search, JvmLayout *layout) {
    const char *const type = "nmethod";
    const char *const old_base = "CompiledMethod";
    layout->nmethod.method = either(search, maybe(search, type, "_method"), old_base, "_method");
    layout->nmethod.compile_id = need(search, type, "_compile_id");
    layout->nmethod.level = need(search, type, "_comp_level");
    layout->nmethod.original_pc = need(search, type, "_orig_pc_offset");
    layout->nmethod.stubs = need(search, type, "_stub_offset");
    layout->nmethod.deopt_handler =
        either(search,
               first_of(maybe(search, type, "_deopt_handler_entry_offset"),
                        maybe(search, type, "_deopt_handler_offset")),
               old_base, "_deopt_handler_begin");
    /* Since JDK 26, calls of method handles have no handler of their own. */
    layout->nmethod.deopt_handle_handler =
        first_of(first_of(maybe(search, type, "_deopt_mh_handler_offset"),
                          maybe(search, old_base, "_deopt_mh_handler_begin")),
                 layout->nmethod.deopt_handler);
    layout->nmethod.immutable_data = maybe(search, type, "_immutable_data");
    layout->nmethod.descriptions = need(search, type, "_scopes_pcs_offset");
    layout->nmethod.scopes =
        either(search, maybe(search, type, "_scopes_data_offset"), old_base, "_scopes_data_begin");
    layout->nmethod.descriptions_end = layout->nmethod.immutable_data.size
                                           ? layout->nmethod.scopes
                                           : need(search, type, "_dependencies_offset");
    if (!layout->blob.mutable_data.size) {
        layout->nmethod.metadata = need(search, type, "_metadata_offset");
    }
    layout->description.size = need_size(search, "PcDesc");
    layout->description.pc = need(search, "PcDesc", "_pc_offset");
    layout->description.scope = need(search, "PcDesc", "_scope_decode_offset");
}

static void find_method_fields(Search *search, JvmLayout *layout) {
    const char *const type = "ConstMethod";
    layout->method.body = need(search, "Method", "_constMethod");
    layout->method.body_size = need_size(search, type);
    layout->method.pool = need(search, type, "_constants");
    layout->method.flags = either(search, maybe(search, type, "_flags._flags"), type, "_flags");
    layout->method.code_size = need(search, type, "_code_size");
    layout->method.name = need(search, type, "_name_index");
    layout->method.signature = need(search, type, "_signature_index");
    layout->class_name = need(search, "Klass", "_name");
    layout->symbol.length = need(search, "Symbol", "_length");
    layout->symbol.text = need(search, "Symbol", "_body");
}

/* JDK 21 and 22 split the one table of a pool's cache into three. */
static JvmCacheTable find_cache_table(Search *search, const char *name, const char *entry,
                                      const char *array) {
    const JvmField field = maybe(search, "ConstantPoolCache", name);
    if (field.size) {
        return (JvmCacheTable){.array = field,
                               .first_entry = need(search, array, "_data[0]").offset,
                               .entry_size = need_size(search, entry),
                               .constant = need(search, entry, "_cpool_index")};
    }
    const JvmField indices = need(search, "ConstantPoolCacheEntry", "_indices");
    return (JvmCacheTable){.first_entry = need_size(search, "ConstantPoolCache"),
                           .entry_size = need_size(search, "ConstantPoolCacheEntry"),
                           .constant = {indices.offset, sizeof(uint16_t)}};
}

static void find_pool_fields(Search *search, JvmLayout *layout) {
    const char *const type = "ConstantPool";
    layout->pool.size = need_size(search, type);
    layout->pool.holder = need(search, type, "_pool_holder");
    const JvmField source_file = maybe(search, type, "_source_file_name_index");
    layout->pool.is_source_file_in_holder = source_file.size == 0;
    layout->pool.source_file =
        either(search, source_file, "InstanceKlass", "_source_file_name_index");
    layout->pool.cache = need(search, type, "_cache");
    layout->pool.length = need(search, type, "_length");
    layout->pool.tags = need(search, type, "_tags");
    layout->pool.first_tag = need(search, "Array<u1>", "_data").offset;
    layout->pool.fields = find_cache_table(search, "_resolved_field_entries", "ResolvedFieldEntry",
                                           "Array<ResolvedFieldEntry>");
    layout->pool.methods = find_cache_table(search, "_resolved_method_entries",
                                            "ResolvedMethodEntry", "Array<ResolvedMethodEntry>");
    layout->pool.call_sites = find_cache_table(search, "_resolved_indy_entries",
                                               "ResolvedIndyEntry", "Array<ResolvedIndyEntry>");
}

static bool is_on(const Search *search, const char *name, bool if_absent) {
    const uintptr_t value = hotspot_tables_flag(search->tables, name).value;
    return value ? hotspot_get(search->vm, value, (JvmField){.size = 1}) : if_absent;
}

static void find_heap_fields(const Search *search, JvmLayout *layout) {
    enum { FIRST_WITH_ONLY_GENERATIONAL_Z = 24 };
    const char *const type = "CompressedOops";
    layout->heap.base =
        first_of(first_of(maybe(search, type, "_base"), maybe(search, type, "_narrow_oop._base")),
                 maybe(search, "Universe", "_narrow_oop._base"));
    layout->heap.shift =
        first_of(first_of(maybe(search, type, "_shift"), maybe(search, type, "_narrow_oop._shift")),
                 maybe(search, "Universe", "_narrow_oop._shift"));
    layout->heap.is_compressed = is_on(search, "UseCompressedOops", false);
    layout->heap.z =
        (JvmZHeap){.is_used = is_on(search, "UseZGC", false),
                   .is_generational = layout->release >= FIRST_WITH_ONLY_GENERATIONAL_Z ||
                                      is_on(search, "ZGenerational", false)};
    if (layout->heap.z.is_used) {
        hotspot_z_find_tables(search->vm, search->tables, &layout->heap.z);
    }
    layout->heap.array_length = is_on(search, "UseCompactObjectHeaders", false) ? JVM_WORD
                                : is_on(search, "UseCompressedClassPointers", true)
                                    ? JVM_WORD * 3 / 2
                                    : JVM_WORD * 2;
}

#define WELL_KNOWN(search, name)                                                                  \
    first_of(                                                                                     \
        maybe(search, "vmClasses", "_klasses[static_cast<int>(vmClassID::" name "_klass_knum)]"), \
        maybe(search, "SystemDictionary",                                                         \
              "_well_known_klasses[SystemDictionary::" name "_klass_knum]"))

static void find_class_fields(const Search *search, JvmLayout *layout) {
    const char *const type = "InstanceKlass";
    layout->class.string = WELL_KNOWN(search, "String").offset;
    layout->class.thread = WELL_KNOWN(search, "Thread").offset;
    layout->class.field_stream = maybe(search, type, "_fieldinfo_stream");
    layout->class.field_array = maybe(search, type, "_fields");
    layout->class.field_count = maybe(search, type, "_java_fields_count");
    layout->class.constants = maybe(search, type, "_constants");
    layout->class.size = maybe(search, "Klass", "_layout_helper");
}

static void find_thread_fields(const Search *search, JvmLayout *layout) {
    const char *const type = "JavaThread";
    layout->thread.list = maybe(search, "ThreadsSMRSupport", "_java_thread_list");
    layout->thread.count = (JvmField){maybe(search, "ThreadsList", "_length").offset, sizeof(int)};
    layout->thread.items = maybe(search, "ThreadsList", "_threads");
    layout->thread.first = maybe(search, "Threads", "_thread_list");
    layout->thread.next = maybe(search, type, "_next");
    layout->thread.total = maybe(search, "Threads", "_number_of_threads");
    layout->thread.os_thread =
        first_of(maybe(search, type, "_osthread"), maybe(search, "Thread", "_osthread"));
    layout->thread.id = (JvmField){maybe(search, "OSThread", "_thread_id").offset, sizeof(int)};
    layout->thread.object = maybe(search, type, "_threadObj");
    layout->thread.virtual_object = maybe(search, type, "_vthread");
}

static bool is_in_blob(const Vm *vm, uintptr_t pc, const char *name) {
    JvmBlob blob;
    return hotspot_blob_find(vm, pc, &blob) && hotspot_blob_name_starts(vm, &blob, name);
}

/* A later release may use its fields in new ways. They must lead to the code that the VM names. */
static bool passes_check(const Vm *vm) {
    const JvmLayout *layout = layout_of(vm);
    return layout->release <= HOTSPOT_LAST_TRIED ||
           (is_in_blob(vm, layout->interpreter.start, "Interpreter") &&
            is_in_blob(vm, layout->interpreter.end - 1, "Interpreter") &&
            is_in_blob(vm, layout->call_stub_return, "Stub"));
}

JvmReadiness hotspot_layout_read(const Vm *vm, const JvmTables *tables) {
    Search search = {.vm = vm, .tables = tables};
    JvmLayout *layout = &vm->process->layout;
    /* Until JDK 9, which brought this field, HotSpot had numbers of its own: JDK 8's is 25. */
    if (maybe(&search, "Abstract_VM_Version", "_vm_security_version").size) {
        layout->release = value_of(&search, 0, "Abstract_VM_Version", "_vm_major_version");
    }
    read_string(vm->memory, value_of(&search, 0, "Abstract_VM_Version", "_s_vm_release"),
                layout->version, sizeof layout->version);
    const uintptr_t codelets = value_of(&search, 0, "AbstractInterpreter", "_code");
    if (search.has_missed || !hotspot_is_known(layout->release)) {
        return JVM_UNKNOWN;
    }
    if (!codelets || value_of(&search, codelets, "StubQueue", "_number_of_stubs") == 0) {
        return JVM_STARTING;
    }
    layout->interpreter.start = value_of(&search, codelets, "StubQueue", "_stub_buffer");
    layout->interpreter.end =
        layout->interpreter.start + value_of(&search, codelets, "StubQueue", "_queue_end");
    layout->call_stub_return = value_of(&search, 0, "StubRoutines", "_call_stub_return_address");
    find_code_heaps(&search, layout);
    find_blob_fields(&search, layout);
    find_nmethod_fields(&search, layout);
    find_method_fields(&search, layout);
    find_pool_fields(&search, layout);
    find_heap_fields(&search, layout);
    find_class_fields(&search, layout);
    find_thread_fields(&search, layout);
    return search.has_missed || !passes_check(vm) ? JVM_UNKNOWN : JVM_READY;
}
