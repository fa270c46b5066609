#include "annotate/listing_table.h"

#include <inttypes.h>

#include "analysis/lines.h"
#include "base/file.h"
#include "base/memory.h"

enum {
    FUNCTION,
    CODE,
    TIER,
    SHARE,
    SELF,
    TOTAL_SHARE,
    TOTAL,
    SAMPLES,
    FILE_NAME,
    LINE,
    OFFSET,
    ADDRESS,
    SIZE,
    INLINED,
    BYTECODE,
    OPCODE,
    OPERANDS,
    TARGET,
    SOURCE,
    POSITION,
    TEXT
};

static const TableColumn columns[] = {
    {"function", NULL, COLUMN_NAME, 0}, {"code", NULL, COLUMN_ID, 0},
    {"tier", NULL, COLUMN_WORD, 0},     {"self_percent", "self", COLUMN_SHARE, 0},
    {"self", NULL, COLUMN_AMOUNT, 0},   {"total_percent", "total", COLUMN_SHARE, 1},
    {"total", NULL, COLUMN_AMOUNT, 0},  {"samples", "samples", COLUMN_COUNT, 2},
    {"file", NULL, COLUMN_PATH, 0},     {"line", NULL, COLUMN_ID, 0},
    {"offset", NULL, COLUMN_ID, 0},     {"address", NULL, COLUMN_WORD, 0},
    {"size", NULL, COLUMN_COUNT, 0},    {"inlined", NULL, COLUMN_NAME, 0},
    {"bytecode", NULL, COLUMN_ID, 0},   {"opcode", NULL, COLUMN_WORD, 0},
    {"operands", NULL, COLUMN_WORD, 0}, {"target", NULL, COLUMN_NAME, 0},
    {"source", NULL, COLUMN_NAME, 0},   {NULL, "", COLUMN_FIGURE, 0},
    {NULL, "", COLUMN_NAME, 0},
};

typedef struct Writer {
    Table *table;
    const Selection *selection;
    const Profile *profile;
    const Listing *listing;
    const ListingStyle *style;
    const ListingRow *previous; /* the row above, if none is skipped since */
    int opcode_width;
} Writer;

#define FORMAT(writer, ...) interner_format(&(writer)->table->strings, __VA_ARGS__)

Table listing_table_open(const Selection *selection) {
    return TABLE_OF(selection->unit, columns);
}

static Cell copy_text(const Writer *writer, const char *text) {
    return cell_text(text ? FORMAT(writer, "%s", text) : NULL);
}

static void add_remark(const Writer *writer, const char *text) {
    table_add_row(writer->table)[TEXT] = cell_styled(text, STYLE_FAINT);
}

static void set_cost(const Writer *writer, Cell *cells, const ListingRow *row) {
    if (row->self.value > 0 || !writer->style->is_text) {
        cells[SHARE] = cell_share(writer->selection, row->self.value);
        cells[SELF] = cell_number(row->self.value);
        if (writer->selection->unfiltered.samples > 0 || !writer->style->is_text) {
            cells[SAMPLES] = cell_number(row->self.samples);
        }
    }
    if (row->total > 0 || !writer->style->is_text) {
        cells[TOTAL_SHARE] = cell_share(writer->selection, row->total);
        cells[TOTAL] = cell_number(row->total);
    }
}

static void set_data(const Writer *writer, Cell *cells, const ListingRow *row) {
    const Listing *listing = writer->listing;
    const Code *code = &writer->profile->codes.items[listing->code];
    if (writer->style->is_named) {
        cells[FUNCTION] = cell_text(selection_label(writer->selection, listing->function)->unique);
        cells[CODE] = cell_id(listing->code);
        cells[TIER] = cell_text(profile_string(writer->profile, code->tier));
    }
    cells[FILE_NAME] = cell_text(profile_string(writer->profile, row->file));
    cells[LINE] = cell_id(row->line);
    if (listing->level != LEVEL_SOURCE && row->position) {
        cells[OFFSET] = cell_number(row->position - 1);
    }
    if (listing->level == LEVEL_ASM) {
        cells[ADDRESS] = cell_text(FORMAT(writer, "0x%" PRIx64, code->address + row->position - 1));
        cells[SIZE] = cell_number(row->size);
    }
    if (row->inlined) {
        cells[INLINED] = cell_text(selection_label(writer->selection, row->inlined)->name);
    }
    cells[BYTECODE] = row->bytecode ? cell_number(row->bytecode - 1) : (Cell){0};
    cells[OPCODE] = copy_text(writer, row->opcode);
    cells[OPERANDS] = copy_text(writer, row->operands);
    cells[TARGET] = copy_text(writer, row->target);
    cells[SOURCE] = cell_text(profile_source(writer->profile, row->file, row->line));
}

static const char *describe(const Writer *writer, const ListingRow *row) {
    if (row->is_left_out) {
        return FORMAT(writer, "(%s byte%s not in the profile)", number_count(row->size).text,
                      plural(row->size));
    }
    if (!row->position) {
        return writer->listing->level == LEVEL_SOURCE ? "(no line)" : "(no offset)";
    }
    if (writer->listing->level == LEVEL_SOURCE) {
        return cell_source(writer->table, writer->profile, row->file, row->line, true).text;
    }
    if (!row->opcode || !row->operands[0]) {
        return copy_text(writer, row->opcode).text;
    }
    return FORMAT(writer, "%-*s %s%s%s", writer->opcode_width, row->opcode, row->operands,
                  row->target ? " ; " : "", row->target ? row->target : "");
}

static void set_text(const Writer *writer, Cell *cells, const ListingRow *row) {
    enum { HOT_FRACTION = 10 }; /* of the listing's self cost */
    const Listing *listing = writer->listing;
    const bool is_hot = row->self.value > listing->self.value / HOT_FRACTION;
    if (listing->level == LEVEL_ASM) {
        cells[POSITION] = cell_text(
            FORMAT(writer, "%" PRIx64,
                   writer->profile->codes.items[listing->code].address + row->position - 1));
    } else if (row->position) {
        cells[POSITION] =
            cell_text(FORMAT(writer, "%u", row->position - (listing->level == LEVEL_BYTECODE)));
    }
    cells[POSITION].style = STYLE_FAINT;
    cells[TEXT] = cell_styled(describe(writer, row), is_hot ? STYLE_STRONG : NULL);
    cells[SHARE].style = cells[TEXT].style;
}

/* Machine code can come from a file that no sample is in, and which so has no label. */
static const char *name_file(const Writer *writer, StringId file) {
    const char *label = writer->selection->labels.files[file];
    return label ? label : path_base(profile_string(writer->profile, file));
}

static void introduce_line(const Writer *writer, const ListingRow *row) {
    const Cell source = cell_source(writer->table, writer->profile, row->file, row->line, false);
    const char *inlined =
        row->inlined
            ? FORMAT(writer, " in %s", selection_label(writer->selection, row->inlined)->name)
            : "";
    add_remark(writer,
               FORMAT(writer, "; %s:%u%s%s%s", name_file(writer, row->file), row->line, inlined,
                      source.is_known ? "  " : "", source.is_known ? source.text : ""));
}

static void introduce_bytecode(const Writer *writer, const ListingRow *row) {
    const Profile *profile = writer->profile;
    const FunctionId function =
        row->inlined ? row->inlined : profile->codes.items[writer->listing->code].function;
    const Instruction *known = instructions_find(profile, function, row->bytecode - 1);
    const StringId opcode = known ? known->opcode : 0;
    const StringId operands = known ? known->operands : 0;
    add_remark(writer, FORMAT(writer, "; bytecode %u%s%s%s%s", row->bytecode - 1,
                              opcode ? "  " : "", profile_string(profile, opcode),
                              operands ? " " : "", profile_string(profile, operands)));
}

/* Says where a row comes from, unless the one above it comes from there too. */
static void introduce(const Writer *writer, const ListingRow *row) {
    const ListingRow *above = writer->previous ? writer->previous : &(ListingRow){0};
    const Function *function = &writer->profile->functions.items[writer->listing->function];
    if (writer->listing->level == LEVEL_SOURCE) {
        if (row->file && row->file != (writer->previous ? above->file : function->file)) {
            add_remark(writer, name_file(writer, row->file));
        } else if (above->line && row->line > above->line + 1) {
            add_remark(writer, "...");
        }
        return;
    }
    const bool has_moved = row->inlined != above->inlined;
    if (row->line && (has_moved || row->file != above->file || row->line != above->line)) {
        introduce_line(writer, row);
    }
    if (row->bytecode && (has_moved || row->bytecode != above->bytecode)) {
        introduce_bytecode(writer, row);
    }
}

/* Marks the rows that are near one with a cost. The caller frees the result. */
static bool *choose_rows(const Listing *listing, size_t context) {
    const size_t count = listing->rows.count;
    bool *is_shown = memory_allocate(count, sizeof *is_shown);
    context = MIN(context, count);
    for (size_t i = 0, next = 0; i < count; i++) {
        if (listing->rows.items[i].total == 0) {
            continue;
        }
        next = i > next + context ? i - context : next;
        for (; next < count && next <= i + context; next++) {
            is_shown[next] = true;
        }
    }
    return is_shown;
}

static int measure_opcodes(const Listing *listing) {
    enum { WIDEST_ALIGNED = 16, WIDEST_MNEMONIC = 7 }; /* longer ones are rare */
    const size_t limit = listing->level == LEVEL_ASM ? WIDEST_MNEMONIC : WIDEST_ALIGNED;
    size_t widest = 0;
    ARRAY_EACH(row, &listing->rows) {
        const size_t width = row->opcode ? strnlen(row->opcode, limit) : 0;
        widest = MAX(widest, width);
    }
    return (int)widest;
}

void listing_table_add(Table *table, const Selection *selection, const Listing *listing,
                       const ListingStyle *style) {
    Writer writer = {table, selection, selection->profile,      listing,
                     style, NULL,      measure_opcodes(listing)};
    bool *is_shown = choose_rows(listing, style->context);
    for (size_t i = 0; i < listing->rows.count; i++) {
        const ListingRow *row = &listing->rows.items[i];
        if (!is_shown[i]) {
            if (style->is_text && (i == 0 || is_shown[i - 1])) {
                add_remark(&writer, "...");
            }
            writer.previous = NULL;
            continue;
        }
        if (style->is_text) {
            introduce(&writer, row);
        }
        Cell *cells = table_add_row(table);
        set_cost(&writer, cells, row);
        (style->is_text ? set_text : set_data)(&writer, cells, row);
        writer.previous = row;
    }
    free(is_shown);
}
