#include "base/memory.h"
#include "manual/manual.h"

Completion completion_for_value(const Option *option) {
    static const char *const placeholders[] = {[COMPLETE_FILE] = "FILE",
                                               [COMPLETE_DIRECTORY] = "DIRECTORY",
                                               [COMPLETE_COMMAND] = "COMMAND",
                                               [COMPLETE_PID] = "PID"};
    if (option->choices) {
        return option->choices->is_list ? COMPLETE_LIST : COMPLETE_WORD;
    }
    for (Completion completion = COMPLETE_FILE; completion < COUNT_OF(placeholders); completion++) {
        if (strcmp(option->argument, placeholders[completion]) == 0) {
            return completion;
        }
    }
    return COMPLETE_NOTHING;
}

Completion completion_for_operands(const Command *command) {
    if (command->max_operands == 0) {
        return COMPLETE_NOTHING;
    }
    return command->max_operands == SIZE_MAX ? COMPLETE_COMMAND : COMPLETE_FILE;
}
