#include "base/memory.h"
#include "manual/manual.h"

Offer offer_for_value(const Option *option) {
    static const char *const placeholders[] = {[OFFER_FILE] = "FILE",
                                               [OFFER_DIRECTORY] = "DIRECTORY",
                                               [OFFER_COMMAND] = "COMMAND",
                                               [OFFER_PID] = "PID"};
    if (option->choices) {
        return option->choices->is_list ? OFFER_LIST : OFFER_WORD;
    }
    for (Offer offer = OFFER_FILE; offer < COUNT_OF(placeholders); offer++) {
        if (strcmp(option->argument, placeholders[offer]) == 0) {
            return offer;
        }
    }
    return OFFER_NOTHING;
}

Offer offer_for_operands(const Command *command) {
    if (command->max_operands == 0) {
        return OFFER_NOTHING;
    }
    return command->max_operands == SIZE_MAX ? OFFER_COMMAND : OFFER_FILE;
}
