#include "prefixes.h"

#include <stdio.h>
#include <string.h>

enum { DEEPEST = 100 }; /* Python's own limit on indentation */

/* A `def` or `class` that the lines so far are inside. */
typedef struct Scope {
    size_t indentation;
    const char *name;
    bool is_function;
} Scope;

typedef struct Scanner {
    const char *at;
    uint32_t line;
    Scope scopes[DEEPEST];
    size_t depth;
} Scanner;

static void advance(Scanner *scanner) {
    scanner->line += *scanner->at == '\n';
    scanner->at += *scanner->at != '\0';
}

static void skip_string(Scanner *scanner) {
    const char *quote = scanner->at;
    const size_t length = quote[1] == *quote && quote[2] == *quote ? 3 : 1;
    for (scanner->at += length; *scanner->at && strncmp(scanner->at, quote, length) != 0;
         advance(scanner)) {
        if (*scanner->at == '\\') {
            advance(scanner);
        }
    }
    scanner->at += strnlen(scanner->at, length);
}

/* Goes past a statement's line, with those that brackets, strings or backslashes join to it. */
static void skip_statement(Scanner *scanner) {
    for (int brackets = 0; *(scanner->at += strcspn(scanner->at, "\n\\#'\"()[]{}"));) {
        const char letter = *scanner->at;
        if (letter == '\'' || letter == '"') {
            skip_string(scanner);
            continue;
        }
        advance(scanner);
        brackets += (strchr("([{", letter) != NULL) - (strchr(")]}", letter) != NULL);
        if (letter == '#' || letter == '\\') {
            scanner->at += strcspn(scanner->at, "\n");
        }
        if (letter == '\\') {
            advance(scanner);
        } else if (letter == '\n' && brackets <= 0) {
            return;
        }
    }
}

/* Returns what follows it, or NULL. */
static const char *after_keyword(const char *text, const char *keyword) {
    const size_t length = strlen(keyword);
    const size_t spaces = strncmp(text, keyword, length) == 0 ? strspn(text + length, " \t") : 0;
    return spaces > 0 ? text + length + spaces : NULL;
}

static void enter_statement(Scanner *scanner, bool may_open_scope) {
    const size_t indentation = strspn(scanner->at, " \t\f");
    const char *start = scanner->at + indentation;
    if (strchr("#\r\n", *start)) {
        return;
    }
    while (scanner->depth > 0 && scanner->scopes[scanner->depth - 1].indentation >= indentation) {
        scanner->depth--;
    }
    const char *plain = after_keyword(start, "async") ? after_keyword(start, "async") : start;
    const char *function = after_keyword(plain, "def");
    const char *name = function ? function : after_keyword(start, "class");
    if (name && may_open_scope && scanner->depth < DEEPEST) {
        scanner->scopes[scanner->depth++] = (Scope){indentation, name, function != NULL};
    }
}

void python_find_prefix(const char *text, const SeamFunctionInfo *function, char *prefix,
                        size_t size) {
    Scanner scanner = {.at = text, .line = 1};
    const bool is_expression =
        function->name[0] == '<'; /* a lambda may be on its function's line */
    while (*scanner.at && scanner.line <= function->line &&
           strcmp(function->name, "<module>") != 0) {
        enter_statement(&scanner, scanner.line < function->line || is_expression);
        skip_statement(&scanner);
    }
    size_t length = 0;
    for (size_t i = 0; i < scanner.depth && length < size; i++) {
        const Scope *scope = &scanner.scopes[i];
        length += (size_t)snprintf(prefix + length, size - length, "%s%.*s%s", i > 0 ? "." : "",
                                   (int)strcspn(scope->name, "(: \t\r\n"), scope->name,
                                   scope->is_function ? ".<locals>" : "");
    }
}
