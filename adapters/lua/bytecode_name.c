/* Reads a function's name from the bytecode that defines or calls it. */
#include <string.h>

#include "names.h"
#include "objects.h"
#include "opcodes.h"

/* Bounds on the work for one function, which is done in a signal handler. */
enum { MAX_CALLERS = 64, MAX_NESTING = 32, MAX_SEARCHED = 1 << 15, MAX_ARGUMENT_CODE = 256 };

/* A function's bytecode, and the means to read it. */
typedef struct Code {
    const LuaVm *vm;
    LuaProto proto;
} Code;

static bool decode(const Code *code, uint32_t offset, Operation *operation) {
    return lua_operation_read(code->vm, &code->proto, offset, operation);
}

static bool does(const Operation *operation, Effect effect) {
    return operation->opcode && operation->opcode->effect == effect;
}

static bool local_name(const Code *code, uint32_t reg, uint32_t offset, char name[NAME_SIZE]) {
    const LuaArray locals = lua_proto_array(code->vm, &code->proto, code->vm->layout->locals);
    LuaLocal local;
    /* The locals that are alive take the registers in order. */
    for (uint32_t i = 0;
         i < MAX_SEARCHED && READ_ITEM(code->vm, locals, i, &local) && local.start <= offset; i++) {
        if (offset < local.end && reg-- == 0) {
            return lua_string_copy(code->vm, local.name, name, NAME_SIZE) > 0;
        }
    }
    return false;
}

static bool constant_name(const Code *code, uint32_t index, char name[NAME_SIZE]) {
    const LuaValue value = lua_proto_constant(code->vm, &code->proto, index);
    return (value.tag & TAG_BASIC_TYPE) == TYPE_STRING &&
           lua_string_copy(code->vm, value.value, name, NAME_SIZE) > 0;
}

static bool upvalue_name(const Code *code, uint32_t index, char name[NAME_SIZE]) {
    const uintptr_t string = lua_proto_upvalue(code->vm, &code->proto, index);
    return lua_string_copy(code->vm, string, name, NAME_SIZE) > 0;
}

/* Moves `offset` back to what loaded a temporary register. Fails if there is a choice: `a or b`. */
static bool find_load(const Code *code, uint32_t reg, uint32_t *offset, Operation *load) {
    Operation before = {0};
    for (int i = 0; i < MAX_ARGUMENT_CODE && decode(code, --*offset, load); i++) {
        if (load->a == reg && !does(load, DOES_JUMP)) {
            return !decode(code, *offset - 1, &before) || !does(&before, DOES_JUMP) ||
                   !decode(code, *offset - 2, &before) || before.a != reg;
        }
    }
    return false;
}

/* The last word of the expression that a register holds. Leaves its load, if any, in `load`. */
static bool register_name(const Code *code, uint32_t reg, uint32_t *offset, Operation *load,
                          char name[NAME_SIZE]) {
    *load = (Operation){0};
    if (local_name(code, reg, *offset, name)) {
        return true;
    }
    if (!find_load(code, reg, offset, load)) {
        return false;
    }
    switch (load->opcode->effect) {
    case DOES_MOVE:
        return local_name(code, load->b, *offset, name);
    case DOES_GET_UPVALUE:
        return upvalue_name(code, load->b, name);
    case DOES_GET_GLOBAL:
        return constant_name(code, load->bx, name);
    case DOES_GET_UPVALUE_FIELD:
    case DOES_GET_FIELD:
    case DOES_GET_METHOD:
        return load->is_c_constant && constant_name(code, load->c, name);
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

/* Names the closure that the instruction at `offset` makes in a register. `next` follows that. */
static void name_by_assignment(const Code *code, uint32_t offset, uint32_t next, uint32_t reg,
                               Name *name) {
    Operation store;
    if (local_name(code, reg, next, name->name) || !decode(code, next, &store)) {
        return;
    }
    const bool is_in_upvalue = does(&store, DOES_SET_UPVALUE_FIELD);
    if (does(&store, DOES_MOVE) && store.b == reg) {
        local_name(code, store.a, offset, name->name);
    } else if (does(&store, DOES_SET_UPVALUE) && store.a == reg) {
        upvalue_name(code, store.b, name->name);
    } else if (does(&store, DOES_SET_GLOBAL) && store.a == reg) {
        constant_name(code, store.bx, name->name);
    } else if ((is_in_upvalue || does(&store, DOES_SET_FIELD)) && store.is_b_constant &&
               !store.is_c_constant && store.c == reg && constant_name(code, store.b, name->name)) {
        name_table(code, store.a, is_in_upvalue, offset, name);
    }
}

static void name_child(const Code *code, uint32_t index, const LuaProto *child, Name *name) {
    const LuaLayout *layout = code->vm->layout;
    /* In 5.1, an instruction that does not run follows for each upvalue. */
    const uint32_t skipped =
        layout->series == 501 ? lua_proto_array(code->vm, child, layout->upvalues).count : 0;
    Operation operation;
    for (uint32_t offset = 0; offset < MAX_SEARCHED && decode(code, offset, &operation); offset++) {
        if (does(&operation, DOES_CLOSURE) && operation.bx == index) {
            name_by_assignment(code, offset, offset + 1 + skipped, operation.a, name);
            return;
        }
    }
}

/* Goes down through the functions that enclose `proto`. Returns whether `code` has it inside. */
static bool name_by_definition(Code code, const LuaProto *proto, Name *name) {
    const LuaVm *vm = code.vm;
    for (int depth = 0; depth < MAX_NESTING && code.proto.address; depth++) {
        const LuaArray children = lua_proto_array(vm, &code.proto, vm->layout->children);
        LuaProto enclosing = {0};
        LuaProto child;
        uintptr_t address = 0;
        for (uint32_t i = 0; i < MAX_SEARCHED && READ_ITEM(vm, children, i, &address); i++) {
            if (address == proto->address) {
                name_child(&code, i, proto, name);
                return true;
            }
            if (proto_read(vm, address, &child) && child.line <= proto->line &&
                child.last_line >= proto->last_line &&
                lua_proto_array(vm, &child, vm->layout->children).count > 0) {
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
    if (!decode(caller, offset, &operation) || !does(&operation, DOES_CALL) ||
        !register_name(caller, operation.a, &offset, &load, name->name)) {
        return;
    }
    /* In `object:method()` the object is an instance, and no name for the class. */
    if (does(&load, DOES_GET_FIELD) || does(&load, DOES_GET_UPVALUE_FIELD)) {
        name_table(caller, load.b, does(&load, DOES_GET_UPVALUE_FIELD), offset, name);
    }
}

static bool read_lua_call(const LuaFunction *function, const LuaCall *call, Code *code) {
    return !call->is_c &&
           proto_read(code->vm, call_code(code->vm, function->thread, call).proto, &code->proto);
}

void lua_bytecode_name(const LuaVm *vm, const LuaFunction *function, Name *name) {
    const LuaThread *thread = function->thread;
    Code code = {.vm = vm};
    LuaCall call = *function->call;
    *name = (Name){0};
    /* Nothing points from a function to the one that defines it, but that is often a caller. */
    for (int i = 0; i < MAX_CALLERS && call.previous && call_read(vm, thread, call.previous, &call);
         i++) {
        if (read_lua_call(function, &call, &code) && code.proto.source == function->proto->source &&
            name_by_definition(code, function->proto, name)) {
            return;
        }
    }
    if (!function->call->is_tail && call_read(vm, thread, function->call->previous, &call) &&
        read_lua_call(function, &call, &code)) {
        name_by_call(&code, &call, name);
    }
}
