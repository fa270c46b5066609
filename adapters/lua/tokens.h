/* Splits Lua source into tokens (reference manual, 3.1), as finely as finding functions needs. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum TokenKind {
    TOKEN_END,
    TOKEN_WORD,
    TOKEN_NUMBER,
    TOKEN_STRING,
    TOKEN_SYMBOL
} TokenKind;

typedef struct Token {
    const char *text;
    uint32_t length;
    uint32_t line;
    TokenKind kind;
} Token;

typedef struct Lexer {
    const char *at;
    const char *end;
    uint32_t line;
} Lexer;

/* Skips a byte order mark and a first line that starts with '#', as Lua's own loader does. */
Lexer lua_lexer_open(const char *text, size_t length);

/* Malformed source still ends, in TOKEN_END. */
Token lua_lexer_next(Lexer *lexer);

bool lua_token_is(const Token *token, const char *text);
