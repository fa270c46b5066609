/* A Java method, read from HotSpot's Method. */
#pragma once

#include "process.h"

typedef struct JvmMethod {
    const Vm *vm;
    uintptr_t body; /* its ConstMethod */
    uintptr_t pool;
    JvmRange bytecode;
    uintptr_t name; /* Symbols */
    uintptr_t class_name;
} JvmMethod;

/* Returns false if `address` cannot be that of a Method. */
bool hotspot_method_read(const Vm *vm, uintptr_t address, JvmMethod *method);

/* Defines it and its bytecode, the first time. Zero if there is no room just now. */
SeamFunction hotspot_method_function(const JvmMethod *method);
