#include "cli/command.h"

const Command *const commands[] = {
    &record_command,  &top_command,    &dump_command, &report_command, &annotate_command,
    &view_command,    &export_command, &diff_command, &merge_command,  &upload_command,
    &recover_command, &doctor_command, NULL,
};
