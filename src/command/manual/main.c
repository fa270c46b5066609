/* Writes the man pages and completions: seam_write_manual TEMPLATES SHARE DATE */
#include "base/file.h"
#include "base/memory.h"
#include "manual/manual.h"

#define MARK "@COMMANDS@"

enum { LARGEST_TEMPLATE = 1 << 20 };

typedef struct Template {
    const char *name;
    const char *output;
    TableWriter *write_table;
} Template;

static const Template templates[] = {
    {"seam.man", "man/man1/seam.1", man_write_table},
    {"seam.bash", "bash-completion/completions/seam", bash_write_table},
    {"seam.zsh", "zsh/site-functions/_seam", zsh_write_table},
};

static const char *template_folder;
static const char *share;
static const char *date;

static bool fill(const Template *template, Error *error) {
    OWNED_STRING source = path_join(template_folder, template->name);
    OWNED_STRING path = path_join(share, template->output);
    Bytes text = {0};
    Output output;
    const bool is_open =
        file_read(source, LARGEST_TEMPLATE, &text, error) && output_open(&output, path, error);
    if (is_open && template->write_table == man_write_table) {
        man_write_title(NULL, date, output.stream);
    }
    for (char *rest = text.items; is_open && rest && *rest;) {
        const char *line = strsep(&rest, "\n");
        if (strstr(line, MARK)) {
            template->write_table(output.stream);
        } else {
            fprintf(output.stream, "%s\n", line);
        }
    }
    ARRAY_FREE(&text);
    return is_open && output_close(&output, error);
}

static bool write_page(const Command *command, Error *error) {
    OWNED_STRING path = memory_format("%s/man/man1/seam-%s.1", share, command->name);
    Output output;
    if (!output_open(&output, path, error)) {
        return false;
    }
    man_write_title(command, date, output.stream);
    man_write_command(command, output.stream);
    return output_close(&output, error);
}

static bool write_all(Error *error) {
    bool is_done = true;
    for (size_t i = 0; is_done && commands[i]; i++) {
        is_done = write_page(commands[i], error);
    }
    for (size_t i = 0; is_done && i < COUNT_OF(templates); i++) {
        is_done = fill(&templates[i], error);
    }
    return is_done;
}

int main(int argc, char **argv) {
    Error error = {"usage: seam_write_manual TEMPLATES SHARE DATE"};
    if (argc == 4) {
        template_folder = argv[1];
        share = argv[2];
        date = argv[3];
        if (write_all(&error)) {
            return EXIT_SUCCESS;
        }
    }
    fprintf(stderr, "%s\n", error.message);
    return EXIT_ERROR;
}
