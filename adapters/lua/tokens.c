#include "tokens.h"

#include <string.h>

static char peek(const Lexer *lexer, size_t ahead) {
    return (size_t)(lexer->end - lexer->at) > ahead ? lexer->at[ahead] : (char)'\0';
}

static bool is_one_of(char letter, const char *letters) {
    return letter != '\0' && strchr(letters, letter);
}

static bool is_digit(char letter) {
    return letter >= '0' && letter <= '9';
}

static bool is_word_letter(char letter) {
    const int lower = letter | 0x20;
    return (lower >= 'a' && lower <= 'z') || letter == '_' || is_digit(letter) ||
           (uint8_t)letter > 0x7f;
}

/* A line ends with \n, \r, or one of each in either order. */
static void advance(Lexer *lexer) {
    if (lexer->at == lexer->end) {
        return;
    }
    const char letter = *lexer->at++;
    if (is_one_of(letter, "\r\n")) {
        lexer->line++;
        lexer->at += is_one_of(peek(lexer, 0), "\r\n") && peek(lexer, 0) != letter;
    }
}

static void skip_until(Lexer *lexer, const char *stops) {
    while (lexer->at < lexer->end && !is_one_of(*lexer->at, stops)) {
        lexer->at++;
    }
}

Lexer lua_lexer_open(const char *text, size_t length) {
    static const char mark[] = "\xef\xbb\xbf";
    Lexer lexer = {.at = text, .end = text + length, .line = 1};
    if (length >= strlen(mark) && memcmp(text, mark, strlen(mark)) == 0) {
        lexer.at += strlen(mark);
    }
    if (peek(&lexer, 0) == '#') {
        skip_until(&lexer, "\n");
    }
    return lexer;
}

/* The length of the bracket such as [==[ that starts here, or zero. */
static size_t long_bracket(const Lexer *lexer, char bracket) {
    size_t length = 1;
    if (peek(lexer, 0) != bracket) {
        return 0;
    }
    while (peek(lexer, length) == '=') {
        length++;
    }
    return peek(lexer, length) == bracket ? length + 1 : 0;
}

static bool skip_long_string(Lexer *lexer) {
    const size_t length = long_bracket(lexer, '[');
    if (length == 0) {
        return false;
    }
    lexer->at += length;
    while (lexer->at < lexer->end && long_bracket(lexer, ']') != length) {
        advance(lexer);
    }
    lexer->at += lexer->at < lexer->end ? length : 0;
    return true;
}

static void skip_quoted_string(Lexer *lexer) {
    const char quote = *lexer->at++;
    while (lexer->at < lexer->end && *lexer->at != quote) {
        lexer->at += *lexer->at == '\\';
        advance(lexer);
    }
    advance(lexer);
}

static void skip_space(Lexer *lexer) {
    for (;;) {
        if (is_one_of(peek(lexer, 0), " \t\r\n\f\v")) {
            advance(lexer);
        } else if (peek(lexer, 0) == '-' && peek(lexer, 1) == '-') {
            lexer->at += 2;
            if (!skip_long_string(lexer)) {
                skip_until(lexer, "\r\n");
            }
        } else {
            return;
        }
    }
}

static TokenKind skip_token(Lexer *lexer) {
    const char first = peek(lexer, 0);
    if (lexer->at == lexer->end) {
        return TOKEN_END;
    }
    if (is_word_letter(first)) {
        while (is_word_letter(peek(lexer, 0)) || (is_digit(first) && peek(lexer, 0) == '.')) {
            lexer->at++;
        }
        return is_digit(first) ? TOKEN_NUMBER : TOKEN_WORD;
    }
    if (is_one_of(first, "'\"")) {
        skip_quoted_string(lexer);
        return TOKEN_STRING;
    }
    if (skip_long_string(lexer)) {
        return TOKEN_STRING;
    }
    lexer->at++;
    if (is_one_of(first, "=~<>") && peek(lexer, 0) == '=') {
        lexer->at++;
    }
    while (is_one_of(first, ".:") && peek(lexer, 0) == first) {
        lexer->at++;
    }
    return TOKEN_SYMBOL;
}

Token lua_lexer_next(Lexer *lexer) {
    skip_space(lexer);
    Token token = {.text = lexer->at, .line = lexer->line};
    token.kind = skip_token(lexer);
    token.length = lexer->at - token.text;
    return token;
}

bool lua_token_is(const Token *token, const char *text) {
    return token->length == strlen(text) && memcmp(token->text, text, token->length) == 0;
}
