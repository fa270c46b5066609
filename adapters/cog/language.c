#include "language.h"

#include "kit/patterns.h"

/* Those that call a method or a block fold away, because they end under the frame that they make.
 */
static bool is_primitive(const char *function) {
    return matches_any(STRINGS("primitive[A-Z]*", "prim[A-Z]*", "mcprim[A-Z]*"), function) &&
           !matches_any(
               STRINGS("primitive*ClosureValue*", "primitivePerform*", "primitiveExecuteMethod*"),
               function) &&
           !matches_any(STRINGS("primitiveFail*", "primitiveIndexOf*", "primitivePropertyFlags*",
                                "*Address"),
                        function);
}

/* The C name of a Smalltalk method is its selector without the colons. */
static void classify(const char *function, SeamRole *role) {
    if (matches_any(STRINGS("fullGC", "markAndTrace", "doScavenge*", "scavengingGCTenuringIf*"),
                    function)) {
        role->layer = SEAM_LAYER_GC;
    } else if (matches_any(STRINGS("cogselector", "cogFullBlockMethodnumCopied", "cog*PIC*",
                                   "compactCogCompiledCode"),
                           function)) {
        role->layer = SEAM_LAYER_COMPILER;
    } else {
        role->is_builtin = is_primitive(function);
    }
}

static const char *name_helper_thread(const char *routine) {
    return strcmp(routine, "beatStateMachine") == 0 ? "heartbeat" : NULL;
}

/* It has no commands to try, because a VM runs nothing without an image. */
const SeamLanguage cog_language = {
    .size = sizeof(SeamLanguage),
    .name = "cog",
    .title = "Cog",
    .classify = classify,
    .name_helper_thread = name_helper_thread,
};
