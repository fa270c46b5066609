/* Reads a function's name from the bytecode that defines or calls it. */
#include <string.h>

#include "names.h"
#include "objects.h"
#include "opcodes.h"

/* Bounds on the work for one function, which is done in a signal handler. */
enum { MAX_CALLERS = 64, MAX_NESTING = 32, MAX_SEARCHED = 1 << 15, MAX_ARGUMENT_CODE = 256 };

/* A function's bytecode, and the means to read it. */
typedef struct Code {
    const SeamMemory *memory;
    LuaProto proto;
} Code;

static bool decode(const Code *code, uint32_t offset, Operation *operation) {
    return operation_read(code->memory, &code->proto, offset, operation);
}

bool lua_local_name(const SeamMemory *memory, const LuaProto *proto, uint32_t reg, uint32_t offset,
                    char name[NAME_SIZE]) {
    LuaLocal local;
    /* The locals that are alive take the registers in order. */
    for (uint32_t i = 0; i < proto->local_count && i < MAX_SEARCHED &&
                         READ_AT(memory, proto->locals, i, &local) && local.start <= offset;
         i++) {
        if (offset < local.end && reg-- == 0) {
            return lua_string_copy(memory, local.name, name, NAME_SIZE) > 0;
        }
    }
    return false;
}

static bool local_name(const Code *code, uint32_t reg, uint32_t offset, char name[NAME_SIZE]) {
    return lua_local_name(code->memory, &code->proto, reg, offset, name);
}

static bool constant_name(const Code *code, uint32_t index, char name[NAME_SIZE]) {
    LuaValue value;
    return index < code->proto.constant_count &&
           READ_AT(code->memory, code->proto.constants, index, &value) &&
           (value.tag & TAG_COLLECTABLE) &&
           lua_string_copy(code->memory, value.value, name, NAME_SIZE) > 0;
}

static bool upvalue_name(const Code *code, uint32_t index, char name[NAME_SIZE]) {
    LuaUpvalue upvalue;
    return index < code->proto.upvalue_count &&
           READ_AT(code->memory, code->proto.upvalues, index, &upvalue) &&
           lua_string_copy(code->memory, upvalue.name, name, NAME_SIZE) > 0;
}

/* Moves `offset` back to what loaded a temporary register. Fails if there is a choice: `a or b`. */
static bool find_load(const Code *code, uint32_t reg, uint32_t *offset, Operation *load) {
    Operation before = {0};
    for (int i = 0; i < MAX_ARGUMENT_CODE && decode(code, --*offset, load); i++) {
        if (load->a == reg && load->code != OP_JMP) {
            return !decode(code, *offset - 1, &before) || before.code != OP_JMP ||
                   !decode(code, *offset - 2, &before) || before.a != reg;
        }
    }
    return false;
}

/* The last word of the expression that a register holds. Leaves its load, if any, in `load`. */
static bool register_name(const Code *code, uint32_t reg, uint32_t *offset, Operation *load,
                          char name[NAME_SIZE]) {
    *load = (Operation){.code = OP_MOVE};
    if (local_name(code, reg, *offset, name)) {
        return true;
    }
    if (!find_load(code, reg, offset, load)) {
        return false;
    }
    switch (load->code) {
    case OP_MOVE:
        return local_name(code, load->b, *offset, name);
    case OP_GETUPVAL:
        return upvalue_name(code, load->b, name);
    case OP_GETTABUP:
    case OP_GETFIELD:
        return constant_name(code, load->c, name);
    case OP_SELF:
        return load->k && constant_name(code, load->c, name);
    default:
        return false;
    }
}

static void name_table(const Code *code, uint32_t index, bool is_upvalue, uint32_t offset,
                       Name *name) {
    Operation load;
    const bool is_named = is_upvalue ? upvalue_name(code, index, name->prefix)
                                     : register_name(code, index, &offset, &load, name->prefix);
    if (!is_named || strcmp(name->prefix, "_ENV") == 0) {
        name->prefix[0] = '\0';
    }
}

/* Names the closure that the instruction at `offset` makes in a register. */
static void name_by_assignment(const Code *code, uint32_t offset, uint32_t reg, Name *name) {
    Operation store;
    if (local_name(code, reg, offset + 1, name->name) || !decode(code, offset + 1, &store)) {
        return;
    }
    if (store.code == OP_MOVE && store.b == reg) {
        local_name(code, store.a, offset, name->name);
    } else if (store.code == OP_SETUPVAL && store.a == reg) {
        upvalue_name(code, store.b, name->name);
    } else if ((store.code == OP_SETTABUP || store.code == OP_SETFIELD) && !store.k &&
               store.c == reg && constant_name(code, store.b, name->name)) {
        name_table(code, store.a, store.code == OP_SETTABUP, offset, name);
    }
}

static void name_child(const Code *code, uint32_t child, Name *name) {
    Operation operation;
    for (uint32_t offset = 0; offset < MAX_SEARCHED && decode(code, offset, &operation); offset++) {
        if (operation.code == OP_CLOSURE && operation.bx == child) {
            name_by_assignment(code, offset, operation.a, name);
            return;
        }
    }
}

/* Goes down through the functions that enclose `function`. Returns whether `code` has it inside. */
static bool name_by_definition(Code code, const LuaFunction *function, Name *name) {
    for (int depth = 0; depth < MAX_NESTING; depth++) {
        LuaProto enclosing = {0};
        LuaProto child;
        uintptr_t address = 0;
        for (uint32_t i = 0; i < code.proto.child_count && i < MAX_SEARCHED &&
                             READ_AT(code.memory, code.proto.children, i, &address);
             i++) {
            if (address == function->address) {
                name_child(&code, i, name);
                return true;
            }
            if (proto_read(code.memory, address, &child) && child.child_count > 0 &&
                child.line <= function->proto->line &&
                child.last_line >= function->proto->last_line) {
                enclosing = child;
            }
        }
        code.proto = enclosing;
    }
    return false;
}

static void name_by_call(const Code *caller, const LuaCall *call, Name *name) {
    uint32_t offset = (call->saved_pc - caller->proto.code) / sizeof(LuaInstruction) - 1;
    Operation operation;
    Operation load;
    if (!decode(caller, offset, &operation) || operation.code != OP_CALL ||
        !register_name(caller, operation.a, &offset, &load, name->name)) {
        return;
    }
    /* In `object:method()` the object is an instance, and no name for the class. */
    if (load.code == OP_GETFIELD || load.code == OP_GETTABUP) {
        name_table(caller, load.b, load.code == OP_GETTABUP, offset, name);
    }
}

static bool read_lua_call(const LuaFunction *function, const LuaCall *call, Code *code) {
    LuaValue value;
    return !(call->status & CALL_IS_C) &&
           call_function(code->memory, function->thread, call, &value) &&
           proto_read(code->memory, value_proto(code->memory, value), &code->proto);
}

void lua_bytecode_name(const SeamMemory *memory, const LuaFunction *function, Name *name) {
    Code code = {.memory = memory};
    LuaCall call = *function->call;
    *name = (Name){0};
    /* Nothing points from a function to the one that defines it, but that is often a caller. */
    for (int i = 0; i < MAX_CALLERS && call.previous && READ(memory, call.previous, &call); i++) {
        if (read_lua_call(function, &call, &code) && code.proto.source == function->proto->source &&
            name_by_definition(code, function, name)) {
            return;
        }
    }
    if (!(function->call->status & CALL_IS_TAIL) && READ(memory, function->call->previous, &call) &&
        read_lua_call(function, &call, &code)) {
        name_by_call(&code, &call, name);
    }
}
