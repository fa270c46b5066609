/* Calls itself by the names that Cython, mypyc and ocamlopt would give its functions. */
#include "program.h"

/* NOLINTBEGIN(*-reserved-identifier,cert-dcl*,*-identifier-naming) */

/* The body is inlined in its wrapper, as a C compiler does with Cython's. */
static inline void __pyx_pf_3geo_4read_line(void) {
    burn(50);
    sink++;
}

OPAQUE static void __pyx_pw_3geo_5read_line(void) {
    __pyx_pf_3geo_4read_line();
    sink++;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
OPAQUE void CPyDef_tree___Node___visit(int depth) {
    depth > 0 ? CPyDef_tree___Node___visit(depth - 1) : burn(50);
    sink++;
}

OPAQUE void CPyPy_tree___Node___visit(void) {
    CPyDef_tree___Node___visit(1);
    sink++;
}

OPAQUE void camlMain__fun_12(void) {
    burn(50);
    sink++;
}

OPAQUE void camlMain__fun_34(void) {
    burn(100);
    sink++;
}

/* NOLINTEND(*-reserved-identifier,cert-dcl*,*-identifier-naming) */

int main(void) {
    __pyx_pw_3geo_5read_line();
    CPyPy_tree___Node___visit();
    camlMain__fun_12();
    camlMain__fun_34();
    return 0;
}
