/* The JVM's instruction set. */
#pragma once

#include <stdint.h>

typedef enum JvmOperands {
    JVM_OPERANDS_NONE, /* or none that are shown */
    JVM_OPERANDS_LOCAL,
    JVM_OPERANDS_INCREMENT,
    JVM_OPERANDS_NUMBER,
    JVM_OPERANDS_CONSTANT,
    JVM_OPERANDS_JUMP,
    JVM_OPERANDS_TABLE,
    JVM_OPERANDS_PAIRS,
    JVM_OPERANDS_FIELD,
    JVM_OPERANDS_METHOD,
    JVM_OPERANDS_CALL_SITE,
    JVM_OPERANDS_CLASS,
    JVM_OPERANDS_PRIMITIVE,
    JVM_OPERANDS_WIDE
} JvmOperands;

typedef struct JvmOpcode {
    const char *name; /* NULL for a debugger's breakpoint, which hides the instruction under it */
    unsigned length;  /* but for a switch and `wide` */
    JvmOperands operands;
} JvmOpcode;

/* The opcode that the class file had, for one in a method that HotSpot may have rewritten. */
JvmOpcode hotspot_opcode(uint8_t code);
