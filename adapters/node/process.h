/* The adapter's context: what it knows of one process's V8. */
#pragma once

#include <stdatomic.h>

#include "kit/memory.h"

/* What differs between the builds of V8 that Node.js ships. Offsets are in bytes. */
typedef struct V8Layout {
    int major;
    int minor;
    /* ScopeInfo */
    uint8_t scope_positions; /* or zero, if they are in its part of variable length */
    /* BytecodeArray */
    uint8_t bytecode_positions;
    /* Code */
    uint8_t code_deoptimization;
    uint8_t code_positions;
    uint8_t code_start; /* zero where there is no InstructionStream */
    uint8_t code_flags;
    uint8_t code_size;
    /* DeoptimizationData, as indexes */
    uint8_t literals_index;
    uint8_t shared_index;
    uint8_t inlinings_index;
    uint8_t exits_index; /* zero where maglev.c does not know the format */
    uint8_t bytecode_count;
    /*
     * Where Bytecodes::kBytecodeSizes is not exported, a digit for each bytecode: its size, and how
     * many of its operands a prefix widens. bytecode_sizes.py prints these.
     */
    const char *plain_sizes;
    const char *scalable_operands;
    /* C++ classes, which V8 does not describe. Their readers check what they find. */
    uint16_t module_bytes;     /* wasm::NativeModule::wire_bytes_ */
    uint16_t module_code;      /* wasm::NativeModule::owned_code_ */
    uint8_t wasm_size;         /* wasm::WasmCode::instructions_size_ */
    uint8_t wasm_index;        /* wasm::WasmCode::index_ */
    uint8_t sampling_profiler; /* HeapProfiler::sampling_heap_profiler_ */
} V8Layout;

enum { V8_OPERAND_SCALES = 3, V8_MAX_BYTECODES = 256 };

typedef struct V8Build {
    V8Layout layout;
    /* Every release publishes these, in its symbols for debuggers. */
    int function_shared;
    int function_context;
    int shared_name;
    int shared_script;
    int shared_flags;
    int scope_variables; /* where a ScopeInfo's part of variable length starts */
    int bytecode_header;
    int stream_header; /* before instructions: that of an InstructionStream, or at first of a Code
                        */
    int baseline_kind;
    int async_function_type;
    int async_generator_type;
    int bytecode_type;
    int capability_type;
    int function_type;
    int promise_type;
    int reaction_type;
    int debug_info_type;
    int scope_type;
    int script_type;
    int shared_type;
    int stream_type;
    int wasm_module_type;
    int wasm_instance_type; /* zero before V8 12, where frames have the instance itself */
    int wasm_import_frame;
    uint8_t bytecode_sizes[V8_OPERAND_SCALES][V8_MAX_BYTECODES];
    uintptr_t bytecode_names[V8_MAX_BYTECODES]; /* zero where the build hides them */
} V8Build;

typedef struct V8Range {
    uintptr_t start;
    size_t length;
} V8Range;

/* Where one isolate's machine code lies. */
typedef struct V8Space {
    atomic_bool is_taken;
    atomic_uintptr_t start;
    atomic_size_t length; /* set last, and cleared first */
    atomic_uintptr_t builtins;
} V8Space;

enum { V8_MAX_SPACES = 1024 };

/* A process has one Node.js. Its build is filled in before it has any space. */
typedef struct V8Process {
    V8Build build;
    V8Range builtins; /* among them the interpreter, as they lie in the module */
    /* Where no hook reports the isolates: the variables that have the builtins' start and length.
     */
    uintptr_t builtins_variables[2];
    atomic_bool has_found_interpreter;
    atomic_uintptr_t last_wasm_module;
    atomic_size_t space_count;
    V8Space spaces[V8_MAX_SPACES];
} V8Process;

/* A V8, and the means to read it. */
typedef struct Vm {
    const SeamMemory *memory;
    V8Process *process;
} Vm;
