#include "opcodes.h"

#include <classfile_constants.h>
#include <stdbool.h>

/*
 * In the order of their numbers, as the Java Virtual Machine Specification names them. They are
 * arrays, since every process would have to relocate a table of pointers.
 */
/* clang-format off */
static const char names[JVM_OPC_MAX + 1][sizeof "invokeinterface"] = {
    "nop", "aconst_null", "iconst_m1", "iconst_0", "iconst_1", "iconst_2", "iconst_3",
    "iconst_4", "iconst_5", "lconst_0", "lconst_1", "fconst_0", "fconst_1", "fconst_2",
    "dconst_0", "dconst_1", "bipush", "sipush", "ldc", "ldc_w", "ldc2_w", "iload", "lload",
    "fload", "dload", "aload", "iload_0", "iload_1", "iload_2", "iload_3", "lload_0", "lload_1",
    "lload_2", "lload_3", "fload_0", "fload_1", "fload_2", "fload_3", "dload_0", "dload_1",
    "dload_2", "dload_3", "aload_0", "aload_1", "aload_2", "aload_3", "iaload", "laload",
    "faload", "daload", "aaload", "baload", "caload", "saload", "istore", "lstore", "fstore",
    "dstore", "astore", "istore_0", "istore_1", "istore_2", "istore_3", "lstore_0", "lstore_1",
    "lstore_2", "lstore_3", "fstore_0", "fstore_1", "fstore_2", "fstore_3", "dstore_0",
    "dstore_1", "dstore_2", "dstore_3", "astore_0", "astore_1", "astore_2", "astore_3",
    "iastore", "lastore", "fastore", "dastore", "aastore", "bastore", "castore", "sastore",
    "pop", "pop2", "dup", "dup_x1", "dup_x2", "dup2", "dup2_x1", "dup2_x2", "swap", "iadd",
    "ladd", "fadd", "dadd", "isub", "lsub", "fsub", "dsub", "imul", "lmul", "fmul", "dmul",
    "idiv", "ldiv", "fdiv", "ddiv", "irem", "lrem", "frem", "drem", "ineg", "lneg", "fneg",
    "dneg", "ishl", "lshl", "ishr", "lshr", "iushr", "lushr", "iand", "land", "ior", "lor",
    "ixor", "lxor", "iinc", "i2l", "i2f", "i2d", "l2i", "l2f", "l2d", "f2i", "f2l", "f2d",
    "d2i", "d2l", "d2f", "i2b", "i2c", "i2s", "lcmp", "fcmpl", "fcmpg", "dcmpl", "dcmpg",
    "ifeq", "ifne", "iflt", "ifge", "ifgt", "ifle", "if_icmpeq", "if_icmpne", "if_icmplt",
    "if_icmpge", "if_icmpgt", "if_icmple", "if_acmpeq", "if_acmpne", "goto", "jsr", "ret",
    "tableswitch", "lookupswitch", "ireturn", "lreturn", "freturn", "dreturn", "areturn",
    "return", "getstatic", "putstatic", "getfield", "putfield", "invokevirtual",
    "invokespecial", "invokestatic", "invokeinterface", "invokedynamic", "new", "newarray",
    "anewarray", "arraylength", "athrow", "checkcast", "instanceof", "monitorenter",
    "monitorexit", "wide", "multianewarray", "ifnull", "ifnonnull", "goto_w", "jsr_w",
};

/* What HotSpot's own opcodes stand for. It writes them over the standard ones as they first run. */
enum { FIRST_REWRITTEN = JVM_OPC_MAX + 2 };
static const uint8_t originals[] = {
    /* One for each type of field */
    JVM_OPC_getfield, JVM_OPC_getfield, JVM_OPC_getfield, JVM_OPC_getfield, JVM_OPC_getfield,
    JVM_OPC_getfield, JVM_OPC_getfield, JVM_OPC_getfield,
    JVM_OPC_putfield, JVM_OPC_putfield, JVM_OPC_putfield, JVM_OPC_putfield, JVM_OPC_putfield,
    JVM_OPC_putfield, JVM_OPC_putfield, JVM_OPC_putfield, JVM_OPC_putfield,
    /* Alone, or run as one with the instruction that follows */
    JVM_OPC_aload_0, JVM_OPC_aload_0, JVM_OPC_aload_0, JVM_OPC_aload_0,
    JVM_OPC_iload, JVM_OPC_iload, JVM_OPC_iload,
    /* Special cases */
    JVM_OPC_invokevirtual, JVM_OPC_lookupswitch, JVM_OPC_lookupswitch, JVM_OPC_ldc, JVM_OPC_ldc_w,
    JVM_OPC_return, JVM_OPC_invokevirtual,
    /* In the shared archive, where it rewrites no further */
    JVM_OPC_getfield, JVM_OPC_putfield, JVM_OPC_aload_0, JVM_OPC_iload,
};
/* clang-format on */

static JvmOperands operands_of(uint8_t code) {
    if ((code >= JVM_OPC_iload && code <= JVM_OPC_aload) ||
        (code >= JVM_OPC_istore && code <= JVM_OPC_astore) || code == JVM_OPC_ret) {
        return JVM_OPERANDS_LOCAL;
    }
    if ((code >= JVM_OPC_ifeq && code <= JVM_OPC_jsr) || code >= JVM_OPC_ifnull) {
        return JVM_OPERANDS_JUMP;
    }
    if (code >= JVM_OPC_getstatic && code <= JVM_OPC_invokeinterface) {
        return code <= JVM_OPC_putfield ? JVM_OPERANDS_FIELD : JVM_OPERANDS_METHOD;
    }
    switch (code) {
    case JVM_OPC_bipush:
    case JVM_OPC_sipush:
        return JVM_OPERANDS_NUMBER;
    case JVM_OPC_ldc:
    case JVM_OPC_ldc_w:
    case JVM_OPC_ldc2_w:
        return JVM_OPERANDS_CONSTANT;
    case JVM_OPC_iinc:
        return JVM_OPERANDS_INCREMENT;
    case JVM_OPC_tableswitch:
        return JVM_OPERANDS_TABLE;
    case JVM_OPC_lookupswitch:
        return JVM_OPERANDS_PAIRS;
    case JVM_OPC_invokedynamic:
        return JVM_OPERANDS_CALL_SITE;
    case JVM_OPC_new:
    case JVM_OPC_anewarray:
    case JVM_OPC_checkcast:
    case JVM_OPC_instanceof:
    case JVM_OPC_multianewarray:
        return JVM_OPERANDS_CLASS;
    case JVM_OPC_newarray:
        return JVM_OPERANDS_PRIMITIVE;
    case JVM_OPC_wide:
        return JVM_OPERANDS_WIDE;
    default:
        return JVM_OPERANDS_NONE;
    }
}

JvmOpcode hotspot_opcode(uint8_t code) {
    static const uint8_t lengths[JVM_OPC_MAX + 1] = JVM_OPCODE_LENGTH_INITIALIZER;
    const bool is_rewritten = code >= FIRST_REWRITTEN && code < FIRST_REWRITTEN + sizeof originals;
    code = is_rewritten ? originals[code - FIRST_REWRITTEN] : code;
    if (code > JVM_OPC_MAX) {
        return (JvmOpcode){0};
    }
    /* A rewritten `ldc` loads an object, by an index of its own. */
    const JvmOperands operands = operands_of(code);
    return (JvmOpcode){names[code], lengths[code],
                       is_rewritten && operands == JVM_OPERANDS_CONSTANT ? JVM_OPERANDS_NONE
                                                                         : operands};
}
