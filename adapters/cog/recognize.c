#include "recognize.h"

#include "checks.h"
#include "kit/modules.h"
#include "kit/string_buffer.h"

typedef enum Access { BY_NAME, BY_ADDRESS_GETTER, BY_VALUE_GETTER } Access;

typedef struct Export {
    size_t field; /* of CogVariables */
    Access access;
    char name[40];
} Export;

#define AT(field) offsetof(CogVariables, field)

static const Export exports[] = {
    {AT(frame_pointer), BY_ADDRESS_GETTER, "framePointerAddress"},
    {AT(stack_pointer), BY_ADDRESS_GETTER, "stackPointerAddress"},
    {AT(instruction_pointer), BY_ADDRESS_GETTER, "instructionPointerAddress"},
    {AT(c_stack_pointer), BY_NAME, "CStackPointer"},
    {AT(new_method), BY_ADDRESS_GETTER, "newMethodAddress"},
    {AT(primitive), BY_ADDRESS_GETTER, "primitiveFunctionPointerAddress"},
    {AT(nil), BY_VALUE_GETTER, "nilObject"},
    {AT(special_objects), BY_ADDRESS_GETTER, "specialObjectsArrayAddress"},
    {AT(first_trampoline), BY_VALUE_GETTER, "cogCodeBase"},
    {AT(first_method), BY_VALUE_GETTER, "minCogMethodAddress"},
    {AT(code_end), BY_VALUE_GETTER, "maxCogMethodAddress"},
    {AT(method_entry), BY_NAME, "cmNoCheckEntryOffset"},
    {AT(block_entry), BY_NAME, "cbNoSwitchEntryOffset"},
    {AT(return_to_interpreter), BY_NAME, "ceReturnToInterpreterTrampoline"},
};

static bool skip(const uint8_t **code, const char *bytes) {
    const bool is_there = memcmp(*code, bytes, strlen(bytes)) == 0;
    *code += is_there ? strlen(bytes) : 0;
    return is_there;
}

/*
 * The variables are static, but each has a function that only returns it, or its address. Reading
 * that function's one instruction also works from outside. Returns zero if it does anything else.
 */
static uintptr_t variable_of_getter(const SeamMemory *memory, uintptr_t getter, Access access) {
    uint8_t bytes[20];
    const uint8_t *code = bytes;
    if (!getter || !READ(memory, getter, &bytes)) {
        return 0;
    }
    skip(&code, "\xf3\x0f\x1e\xfa");            /* endbr64 */
    const bool has_frame = skip(&code, "\x55"); /* push rbp */
    skip(&code, "\x48\x89\xe5");                /* mov rbp, rsp */
    const bool is_address = access == BY_ADDRESS_GETTER;
    const bool is_absolute = is_address && skip(&code, "\xb8"); /* mov eax, ADDRESS */
    if (!is_absolute && !skip(&code, is_address ? "\x48\x8d\x05" : "\x48\x8b\x05")) {
        return 0; /* neither lea nor mov rax, [rip + DISTANCE] */
    }
    int32_t operand = 0;
    memcpy(&operand, code, sizeof operand);
    code += sizeof operand;
    const uintptr_t base = is_absolute ? 0 : getter + (uintptr_t)(code - bytes);
    skip(&code, "\x48\x89\xe5");
    return skip(&code, has_frame ? "\x5d\xc3" : "\xc3") ? base + (uintptr_t)operand : 0;
}

/* This and the next return the name of an export that is missing, or NULL. */
static const char *find_variables(const SeamModule *module, CogVariables *variables) {
    for (const Export *row = exports; row < exports + COUNT(exports); row++) {
        uintptr_t address = module_address(module, row->name);
        if (row->access != BY_NAME) {
            address = variable_of_getter(module_memory(module), address, row->access);
        }
        if (address < module->start || address >= module->end) {
            return row->name;
        }
        memcpy((char *)variables + row->field, &address, sizeof address);
    }
    return NULL;
}

static const char *find_functions(const SeamModule *module, CogProcess *process) {
    const char *const names[] = {"interpret", "fullGC", "markAndTrace", "compactCogCompiledCode"};
    uintptr_t *const fields[] = {&process->interpret, &process->full_collection, &process->marking,
                                 &process->code_compaction};
    const char *missing = NULL;
    for (size_t i = 0; i < COUNT(names); i++) {
        *fields[i] = module_address(module, names[i]);
        missing = *fields[i] ? missing : names[i];
    }
    return missing;
}

/* The last word of a text such as "Cog[Spur] VM [CoInterpreterPrimitives VMMaker.oscog-eem.3172]".
 */
static void read_version(const SeamModule *module, CogProcess *process) {
    const SeamMemory *memory = module_memory(module);
    char text[256];
    read_string(memory, read_word(memory, module_address(module, "interpreterVersion")), text,
                sizeof text);
    const char *space = strrchr(text, ' ');
    const char *word = space ? space + 1 : "";
    text_copy(&own_memory, (Text){(uintptr_t)word, strcspn(word, "]")}, process->version,
              sizeof process->version);
}

/* Plugins are built on this function, so it is the name least likely to change. */
bool cog_is_vm(const SeamModule *module) {
    return module_address(module, "sqGetInterpreterProxy");
}

bool cog_recognize(const SeamModule *module, void *context) {
    CogProcess *process = context;
    if (!cog_is_vm(module)) {
        return false;
    }
    process->has_read_only_objects =
        module_address(module, "ceCannotAssignTowithIndexvalueToAssign");
    read_version(module, process);
    const char *missing = find_functions(module, process);
    missing = missing ? missing : find_variables(module, &process->at);
    seam_code_mark(module->start, module->end, SEAM_LAYER_RUNTIME);
    mark_function(process->interpret, SEAM_LAYER_SCRIPT);
    seam_runtime_register(&(SeamRuntimeInfo){.size = sizeof(SeamRuntimeInfo),
                                             .name = "Cog",
                                             .version = process->version,
                                             .address = module->start,
                                             .language = "cog",
                                             .capabilities = missing ? 0 : SEAM_NEEDS_STOP});
    if (missing) {
        StringBuffer cause = {0};
        buffer_add(&cause, "it does not export ");
        buffer_add(&cause, missing);
        buffer_add(&cause, " in a form that Seam knows.");
        cog_refuse(process, cause.letters);
        return false;
    }
    seam_unwind_override(process->interpret);
    return true;
}
