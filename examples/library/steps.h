/* Steps, a VM in a shared library. Its functions only call each other, and yield. */
#pragma once

#include <seam/runtime.h>

typedef struct Function Function;

typedef enum StepKind { STEP_RETURN, STEP_CALL, STEP_YIELD } StepKind;

typedef struct Step {
    StepKind kind;
    uint32_t line;
    Function *callee;
    unsigned times; /* that it is called */
} Step;

/* It has either steps or a builtin. One that has yielded goes on from there at its next call. */
struct Function {
    const char *name;
    const char *file;
    const Step *steps;
    void (*builtin)(void);
    const Step *suspended_at;
    SeamFunction handle;
};

/* Call this once, before steps_run. */
void steps_start(void);

void steps_run(Function *function);
