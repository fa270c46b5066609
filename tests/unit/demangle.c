/* The symbols are those that Cython 0.29 and 3.3, mypyc 1.0, and OCaml 4.13 and 5.3 make. */
#include "symbolize/demangle.h"
#include "base/memory.h"
#include "unit.h"

typedef struct Example {
    const char *symbol;
    const char *name; /* NULL if it stays as it is */
} Example;

/* The examples are also each other's module. */
static void expect_names(const Example *examples, size_t count) {
    Symbols symbols = {0};
    for (size_t i = 0; i < count; i++) {
        ARRAY_PUSH(&symbols.sorted, (Symbol){.name = examples[i].symbol});
    }
    for (size_t i = 0; i < count; i++) {
        OWNED_STRING plain = symbol_name(examples[i].symbol);
        const SourceName source = symbol_source_name(plain, &symbols);
        assert_string_equal(source.name ? source.name : plain,
                            examples[i].name ? examples[i].name : examples[i].symbol);
        free(source.name);
        free(source.signature);
    }
    ARRAY_FREE(&symbols.sorted);
}

TEST(cython_names_have_their_scopes) {
    static const Example examples[] = {
        {"__pyx_f_3pkg_6geo_2d_norm", "pkg.geo_2d.norm"},
        {"__pyx_f_3pkg_6geo_2d_5Point_area.isra.0", "pkg.geo_2d.Point.area"},
        {"__pyx_pf_3pkg_6geo_2d_5Point___init__", "pkg.geo_2d.Point.__init__"},
        {"__pyx_pw_3pkg_6geo_2d_5Point_1__init__", "pkg.geo_2d.Point.__init__"},
        {"__pyx_pw_3pkg_6geo_2d_5_private_one", "pkg.geo_2d._private_one"},
        {"__pyx_pf_3pkg_6geo_2d_12_private_one_inner", "pkg.geo_2d._private_one.inner"},
        {"__pyx_pf_3geo_5Point_1x_2__set__", "geo.Point.x.__set__"},
        {"__pyx_setprop_3geo_5Point_x", "geo.Point.x.__set__"},
        {"__pyx_tp_new_3geo_Point", "geo.Point.__new__"},
        {"__pyx_fuse_0_1__pyx_f_3geo_twice", "geo.twice"},
        {"__pyx_pf_3geo_14__pyx_fuse_0twice", "geo.twice"},
        {"__pyx_pw_3geo_15__pyx_fuse_0__pyx_f_3geo_twice", "geo.twice"},
        {"__pyx_pw_3geo_4main_2__pyx_lambda_funcdef_lambda1", "lambda1"},
        {"__pyx_pw_3geo_4main_8genexpr1_lambda1", "geo.main.genexpr1.lambda1"},
        {"__pyx_lambda_funcdef_lambda1", "lambda1"},
        {"__pyx_pymod_exec_geo_2d", "<module geo_2d>"},
        {"_ZL19__pyx_pw_3geo_1bothP7_objectS0_", "geo.both"},
    };
    expect_names(examples, COUNT_OF(examples));
}

TEST(a_cython_serial_number_is_not_taken_for_the_length_of_a_scope) {
    static const Example examples[] = {
        {"__pyx_pf_2io_4read_line", "io.read_line"},  {"__pyx_pw_2io_5read_line", "io.read_line"},
        {"__pyx_pw_2io_3get_item", "io.get_item"},    {"__pyx_pf_2io_4load_next", "io.load.next"},
        {"__pyx_pw_2io_4load_1next", "io.load.next"},
    };
    expect_names(examples, COUNT_OF(examples));
}

TEST(a_cython_generator_has_the_name_of_its_function) {
    static const Example examples[] = {
        {"__pyx_pw_3geo_7walk", "geo.walk"},
        {"__pyx_gb_3geo_8generator", "geo.walk"},
        {"__pyx_pw_3geo_5Point_7steps", "geo.Point.steps"},
        {"__pyx_gb_3geo_5Point_8generator2", "geo.Point.steps"},
        {"__pyx_gb_3geo_5first_2generator3", "geo.first.generator3"},
    };
    expect_names(examples, COUNT_OF(examples));
}

TEST(mypyc_names_have_their_dots) {
    static const Example examples[] = {
        {"CPyDef_semanal___names_modified", "semanal.names_modified"},
        {"CPyPy_types___CallableType_____init__", "types.CallableType.__init__"},
        {"CPyDef_attrs____add_order", "attrs._add_order"},
        {"CPyDef_checker___TypeChecker___check___3_new___3_signature",
         "checker.TypeChecker.check___new___signature"},
        {"CPyDef_deps___Finder___visit_block__TraverserVisitor_glue", "deps.Finder.visit_block"},
        {"CPyDef_plugin___Plugin_____init___3__Plugin_glue", "plugin.Plugin.__init__"},
        {"CPyDef_craft___mix_glue", "craft.mix_glue"},
        {"CPyDef_typeops_____top_level__", "<module typeops>"},
        {"CPyDef_fib", "fib"},
    };
    expect_names(examples, COUNT_OF(examples));
}

TEST(ocaml_names_have_their_modules) {
    static const Example examples[] = {
        {"camlMy_tree__count_2_81", "My_tree.count_2"},
        {"camlMy_tree__two__parts_89", "My_tree.two__parts"},
        {"camlStdlib__List__map_236", "Stdlib.List.map"},
        {"camlStdlib__List.map_334", "Stdlib.List.map"},
        {"camlStdlib__Map.Make_81", "Stdlib.Map.Make"},
        {"camlStdlib__Map__Make_81", "Stdlib.Map.Make"},
        {"camlDune__exe__Main__run_12", "Main.run"},
        {"camlMy_tree__fib$27_87", "My_tree.fib'"},
        {"camlAsmgen.$2b$2b_1322", "Asmgen.( ++ )"},
        {"camlVector.$2a._40", "Vector.( *. )"},
        {"camlCache.cold_start_12", "Cache.cold_start"},
        {"camlMy_tree__entry", "(top level My_tree)"},
        {"camlBytesections.entry", "(top level Bytesections)"},
    };
    expect_names(examples, COUNT_OF(examples));
}

TEST(a_name_that_only_looks_alike_stays_as_it_is) {
    static const char *const symbols[] = {"caml_alloc_string",
                                          "camlidl__malloc_2",
                                          "camlZip_deflate_2",
                                          "camlFoo__bar",
                                          "camlFoo___1",
                                          "camlFoo.",
                                          "caml",
                                          "CPyDef_",
                                          "CPyDefault",
                                          "CPyDict_GetItem",
                                          "__pyx_f_",
                                          "__pyx_f_norm",
                                          "__pyx_pw_99short_1f",
                                          "__pyx_pw_18446744073709551615_1f",
                                          "__pyx_f_3geo_",
                                          "__pyx_fuse_0",
                                          "__pyx_find_code_object",
                                          "__pyx_tp_new_array",
                                          "__pyx_pymod_exec_",
                                          "__Pyx_PyObject_Call"};
    for (size_t i = 0; i < COUNT_OF(symbols); i++) {
        expect_names(&(Example){symbols[i], NULL}, 1);
    }
}

RUN_TESTS(T(cython_names_have_their_scopes),
          T(a_cython_serial_number_is_not_taken_for_the_length_of_a_scope),
          T(a_cython_generator_has_the_name_of_its_function), T(mypyc_names_have_their_dots),
          T(ocaml_names_have_their_modules), T(a_name_that_only_looks_alike_stays_as_it_is))
