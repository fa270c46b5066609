/* Fills in this build's layout. It costs a running script nothing. */
#ifndef SEAM_S7_PUBLISH_H
#define SEAM_S7_PUBLISH_H

__attribute__((used, section(S7_LAYOUT_SECTION))) static S7Layout published = {
    .format = S7_LAYOUT_FORMAT,
    .version = S7_VERSION,
    .code = {.eval = (uintptr_t)eval,
             .gc = (uintptr_t)gc,
             .long_jump = (uintptr_t)siglongjmp, /* glibc's longjmp is the same function */
             .hot = {(uintptr_t)seam_s7_hot_start, (uintptr_t)seam_s7_hot_end},
             .cold = {(uintptr_t)seam_s7_cold_start, (uintptr_t)seam_s7_cold_end}},
    .scheme = {.let = offsetof(s7_scheme, curlet),
               .operation = offsetof(s7_scheme, cur_op),
               .stack = offsetof(s7_scheme, stack),
               .stack_start = offsetof(s7_scheme, stack_start),
               .stack_end = offsetof(s7_scheme, stack_end),
               .file_names = offsetof(s7_scheme, file_names),
               .jump_buffer = offsetof(s7_scheme, goto_start),
               .sort_slot = offsetof(s7_scheme, sort_v1)},
    .cell = {.slots = offsetof(s7_cell, object.envr.slots),
             .outlet = offsetof(s7_cell, object.envr.nxt),
             .function = offsetof(s7_cell, object.envr.edat.efnc.function),
             .file = offsetof(s7_cell, object.envr.edat.efnc.file),
             .line = offsetof(s7_cell, object.envr.edat.efnc.line),
             .symbol_name = offsetof(s7_cell, object.sym.name),
             .string = offsetof(s7_cell, object.string.svalue),
             .stack_elements = offsetof(s7_cell, object.vector.elements.objects)},
    .type =
        {.free = T_FREE, .let = T_LET, .symbol = T_SYMBOL, .string = T_STRING, .stack = T_STACK},
    .flag = {.function_let = T_FUNCLET | T_FULL_DEFINER, /* on a let, the second means a macro's */
             .has_file = T_FULL_HAS_LET_FILE,
             .gensym = T_GENSYM},
    .operation = {.eval_done = OP_EVAL_DONE,
                  .load_done = OP_LOAD_RETURN_IF_EOF,
                  .protect = OP_GC_PROTECT,
                  .reader = {OP_READ_LIST, OP_READ_DONE + 1},
                  .without_let = {OP_ANY_CLOSURE_3P_3, OP_BARRIER, OP_DEACTIVATE_GOTO,
                                  OP_DYNAMIC_UNWIND_PROFILE, OP_ERROR_QUIT, OP_MAP_UNWIND}},
};

/* Only s7_init calls this. */
static void HOOK(initialize_op_stack)(s7_scheme *sc) {
    own_initialize_op_stack(sc);
    if (__atomic_fetch_add(&published.schemes_made, 1, __ATOMIC_RELAXED) == 0) {
        published.first_scheme = (uintptr_t)sc;
    }
}

#endif
