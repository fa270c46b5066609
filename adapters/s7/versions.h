/* The parts use the names of s7 10.5. These are what 11.4 calls the same things. */
#ifndef SEAM_S7_VERSIONS_H
#define SEAM_S7_VERSIONS_H

#if S7_MAJOR_VERSION >= 11
#define clear_type0_bit clear_low_type_bit
#define current_stack_top stack_top
#define main_stack_op stack_top_op
#define unstack unstack_gc_protect
#define PD_BLOCK_SIZE pd_block_size
#define PD_CALLS pd_calls
#define PD_ETOTAL pd_etotal
#define PD_ITOTAL pd_itotal
#define CATCHER_PARAMETERS s7_pointer type, s7_pointer info
#else
#define gc_protected1 stack_protected1
#define gc_protected2 stack_protected2
#define CATCHER_PARAMETERS \
    s7_pointer type, s7_pointer info, bool *resets_hook __attribute__((unused))
#endif

#endif
