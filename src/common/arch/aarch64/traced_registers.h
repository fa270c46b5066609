/* Include arch/traced_registers.h, which describes these names. */
#pragma once

/* A call that returns EINTR has lost its first argument by the stop, so it cannot be made again. */
enum { ARCH_CAN_STOP = false };

#define arch_traced_registers(from, to) ((void)(from), *(to) = (Registers){0}, false)
#define arch_traced_call(from) ((void)(from), (TracedCall){.number = -1})
#define arch_traced_set_result(registers, result) ((void)(registers), (void)(result))
#define arch_traced_next_call(to, call) ((void)(to), (void)(call))
