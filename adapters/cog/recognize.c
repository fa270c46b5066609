#include "recognize.h"

#include "checks.h"
#include "kit/modules.h"
#include "kit/string_buffer.h"
#include "kit/x86.h"

/* Most of the variables are static, but have a function that only returns them, or their address.
 */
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

/* This and the next return the name of an export that is missing, or NULL. */
static const char *find_variables(const SeamModule *module, CogVariables *variables) {
    for (const Export *row = exports; row < exports + COUNT(exports); row++) {
        uintptr_t address = module_address(module, row->name);
        if (row->access != BY_NAME) {
            address = x86_getters_variable(module_memory(module), address,
                                           row->access == BY_VALUE_GETTER ? X86_RETURNS_VALUE
                                                                          : X86_RETURNS_ADDRESS);
        }
        if (!text_has(module_extent(module), address)) {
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
