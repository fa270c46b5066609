#include "scan.h"

#include <stdlib.h>
#include <string.h>

#include "tokens.h"

enum {
    MAX_NESTING = 256, /* Lua's own parser stops at 200 */
    MAX_TARGETS = 256,
    MAX_TARGET_TOKENS = 32,
    TEXT_SIZE = 192,
};

/* Tokens first to last, such as `M.handlers["get"]`. Token zero is a blank, so zero is none. */
typedef struct Span {
    size_t first;
    size_t last;
} Span;

/* An open block, bracket or function. */
typedef struct Level {
    size_t opener;
    Span name;         /* of a function or table */
    bool is_field;     /* that name is a key of the table one level out */
    size_t assignment; /* the `=` whose values are being passed at this level */
    size_t value_index;
} Level;

typedef struct Scanner {
    Token *tokens;
    Level levels[MAX_NESTING];
    size_t depth;
    SeamDefinitionSink *sink;
    void *context;
} Scanner;

typedef struct Text {
    char bytes[TEXT_SIZE];
    size_t length;
} Text;

static bool is(const Scanner *scanner, size_t index, const char *text) {
    return lua_token_is(&scanner->tokens[index], text);
}

static bool is_word(const Scanner *scanner, size_t index) {
    return scanner->tokens[index].kind == TOKEN_WORD;
}

static void append(Text *text, const char *bytes, size_t length) {
    if (length >= TEXT_SIZE - text->length) {
        length = TEXT_SIZE - 1 - text->length;
    }
    memcpy(text->bytes + text->length, bytes, length);
    text->length += length;
}

static void append_tokens(Text *text, const Scanner *scanner, size_t first, size_t end) {
    for (size_t i = first; i < end && text->length < TEXT_SIZE - 1; i++) {
        append(text, scanner->tokens[i].text, scanner->tokens[i].length);
    }
}

/* The variable or field that ends at token `last`. One with a call in it starts after the call. */
static Span target_ending_at(const Scanner *scanner, size_t last) {
    size_t at = last;
    Span span = {0};
    while (at > 0 && last - at < MAX_TARGET_TOKENS) {
        if (is_word(scanner, at)) {
            span = (Span){at, last};
            if (!is(scanner, at - 1, ".")) {
                break;
            }
            at -= 2;
        } else if (is(scanner, at, "]")) {
            while (at > 0 && last - at < MAX_TARGET_TOKENS && !is(scanner, at, "[")) {
                at--;
            }
            if (!is(scanner, at, "[")) {
                break;
            }
            span = (Span){at--, last};
        } else {
            break;
        }
    }
    return span;
}

/* What the value that starts at token `index` is assigned to. */
static Span find_target(const Scanner *scanner, size_t index) {
    const Level *level = &scanner->levels[scanner->depth];
    if (!level->assignment || !(is(scanner, index - 1, "=") || is(scanner, index - 1, ",") ||
                                is(scanner, index - 1, "or") || is(scanner, index - 1, "and"))) {
        return (Span){0};
    }
    Span targets[MAX_TARGETS];
    size_t count = 0;
    size_t after = level->assignment;
    do {
        const bool has_attribute = after > 4 && is(scanner, after - 1, ">"); /* local f <const> */
        targets[count] = target_ending_at(scanner, after - (has_attribute ? 4 : 1));
        after = targets[count].first ? targets[count].first - 1 : 0;
    } while (++count < MAX_TARGETS && is(scanner, after, ",") && !is(scanner, level->opener, "{"));
    return level->value_index < count ? targets[count - 1 - level->value_index] : (Span){0};
}

/* The name in `function a.b:c()`, whose keyword is token `index`. */
static Span declared_name(const Scanner *scanner, size_t index) {
    Span span = {index + 1, index + 1};
    while ((is(scanner, span.last + 1, ".") || is(scanner, span.last + 1, ":")) &&
           is_word(scanner, span.last + 2)) {
        span.last += 2;
    }
    return span;
}

static void open_level(Scanner *scanner, size_t index) {
    Level level = {.opener = index};
    if (is(scanner, index, "function") && is_word(scanner, index + 1)) {
        level.name = declared_name(scanner, index);
    } else if (is(scanner, index, "function") || is(scanner, index, "{")) {
        level.name = find_target(scanner, index);
        level.is_field =
            level.name.first && is(scanner, scanner->levels[scanner->depth].opener, "{");
    }
    scanner->levels[++scanner->depth] = level;
}

/* Spells out the path of the table whose constructor is open at `depth`. */
static void append_table_path(Text *text, const Scanner *scanner, size_t depth) {
    size_t outermost = depth;
    while (scanner->levels[outermost].is_field) {
        outermost--;
    }
    for (size_t i = outermost; i <= depth; i++) {
        const Span name = scanner->levels[i].name;
        if (text->length > 0 && is_word(scanner, name.first)) {
            append(text, ".", 1);
        }
        if (name.first) {
            append_tokens(text, scanner, name.first, name.last + 1);
        }
    }
}

/* Splits the current level's name before its last key, and returns the separator. */
static const char *split_name(const Scanner *scanner, Text *prefix, Text *name) {
    const Level *level = &scanner->levels[scanner->depth];
    const Span span = level->name;
    size_t key = span.last;
    while (!is_word(scanner, span.last) && key > span.first && !is(scanner, key, "[")) {
        key--;
    }
    const bool follows_dot = key > span.first && is_word(scanner, key);
    if (level->is_field) {
        append_table_path(prefix, scanner, scanner->depth - 1);
    }
    append_tokens(prefix, scanner, span.first, key - follows_dot);

    const Token *inside = &scanner->tokens[key + 1];
    if (span.last == key + 2 && inside->kind == TOKEN_STRING && inside->text[0] != '[' &&
        inside->length > 2) {
        append(name, inside->text + 1, inside->length - 2);
        return ".";
    }
    if (!is_word(scanner, key)) { /* handlers[OP_ADD] is one name */
        *name = *prefix;
        *prefix = (Text){0};
    }
    append_tokens(name, scanner, key, span.last + 1);
    return follows_dot && is(scanner, key - 1, ":") ? ":" : ".";
}

static void report_function(const Scanner *scanner, uint32_t last_line) {
    const Level *level = &scanner->levels[scanner->depth];
    const bool is_declared = is_word(scanner, level->opener + 1);
    const size_t parenthesis = (is_declared ? level->name.last : level->opener) + 1;
    Text prefix = {0};
    Text name = {0};
    Text parameters = {0};
    const char *separator = level->name.first ? split_name(scanner, &prefix, &name) : ".";
    if (*separator == ':') {
        append(&parameters, "self", strlen("self"));
    }
    for (size_t i = parenthesis + 1; is_word(scanner, i); i += 2) {
        if (parameters.length > 0) {
            append(&parameters, ",", 1);
        }
        append_tokens(&parameters, scanner, i, i + 1);
        if (!is(scanner, i + 1, ",")) {
            break;
        }
    }
    /* Lua gives a function statement the line of its keyword, and others that of their "(". */
    const bool is_statement = is_declared && !is(scanner, level->opener - 1, "local");
    const SeamFunctionInfo info = {
        .size = sizeof info,
        .name = name.bytes,
        .prefix = prefix.bytes,
        .separator = separator,
        .parameters = parameters.bytes,
        .line = scanner->tokens[is_statement ? level->opener : parenthesis].line,
        .last_line = last_line};
    scanner->sink(scanner->context, &info);
}

static bool is_any(const Scanner *scanner, size_t index, const char *const *texts) {
    while (*texts && !is(scanner, index, *texts)) {
        texts++;
    }
    return *texts != NULL;
}

static void visit(Scanner *scanner, size_t index) {
    static const char *const openers[] = {"function", "do", "if", "(", "[", "{", NULL};
    static const char *const closers[] = {"end", ")", "]", "}", NULL};
    static const char *const list_starters[] = {"return", "in", "local", ";", NULL};
    Level *level = &scanner->levels[scanner->depth];
    if (is_any(scanner, index, openers)) {
        open_level(scanner, index);
    } else if (is_any(scanner, index, closers) && scanner->depth > 0) {
        if (is(scanner, level->opener, "function")) {
            report_function(scanner, scanner->tokens[index].line);
        }
        scanner->depth--;
    } else if (is(scanner, index, "=")) {
        level->assignment = index;
        level->value_index = 0;
    } else if (is(scanner, index, ",")) {
        level->value_index++;
    } else if (is_any(scanner, index, list_starters)) {
        level->assignment = 0;
    }
}

void lua_scan(const char *text, size_t length, SeamDefinitionSink *sink, void *context) {
    enum { LOOKAHEAD = 3 };
    size_t count = 0;
    for (Lexer lexer = lua_lexer_open(text, length); lua_lexer_next(&lexer).kind != TOKEN_END;) {
        count++;
    }
    Scanner scanner = {
        .tokens = calloc(1 + count + LOOKAHEAD, sizeof(Token)), .sink = sink, .context = context};
    if (!scanner.tokens) {
        return;
    }
    Lexer lexer = lua_lexer_open(text, length);
    for (size_t i = 1; i <= count; i++) {
        scanner.tokens[i] = lua_lexer_next(&lexer);
    }
    for (size_t i = 1; i <= count && scanner.depth < MAX_NESTING - 1; i++) {
        visit(&scanner, i);
    }
    free(scanner.tokens);
}
