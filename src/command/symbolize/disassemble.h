/* Machine instructions as text, by Capstone. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct Disassembler Disassembler;

/* The strings last until the next instruction is decoded. */
typedef struct MachineInstruction {
    uint32_t size;        /* at least one */
    const char *mnemonic; /* NULL for a byte that starts no known instruction */
    const char *operands;
    uint64_t target; /* where a call or jump goes, if that is plain; or zero */
    uint64_t slot;   /* or else where it reads that from */
} MachineInstruction;

/* `machine` is ELF's number for a processor. NULL if that is not one that Seam records on. */
Disassembler *disassembler_open(int64_t machine);
void disassembler_close(Disassembler *disassembler);

/* `size` is at least one. */
MachineInstruction disassembler_decode(Disassembler *disassembler, const void *bytes, size_t size,
                                       uint64_t address);
