/* Checks a stream of HTTP requests in constant memory, and counts them: parser <FILE */
#include <ctype.h>
#include <inttypes.h>
#include <seam/seam.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_TOKEN = 1024 };

typedef struct Input {
    FILE *file;
    int next;         /* a byte, or EOF */
    int64_t position; /* of that byte */
} Input;

typedef struct Token {
    char text[MAX_TOKEN];
} Token;

static void require(const Input *input, bool holds, const char *message) {
    if (!holds) {
        fprintf(stderr, "byte %" PRId64 ": %s\n", input->position, message);
        exit(1);
    }
}

static void advance(Input *input) {
    require(input, input->next != EOF, "the request is cut short");
    input->next = getc_unlocked(input->file);
    input->position++;
}

static bool accept(Input *input, char byte) {
    const bool is_there = input->next == byte;
    if (is_there) {
        advance(input);
    }
    return is_there;
}

static bool accept_line_end(Input *input) {
    const bool has_return = accept(input, '\r');
    const bool has_feed = accept(input, '\n');
    require(input, has_feed || !has_return, "expected a line feed");
    return has_feed;
}

/* Reads up to `end`, which it skips. Only if that is a line feed may it reach the line's end. */
static void read_token(Input *input, char end, Token *token) {
    SEAM_COUNTED("http/token");
    size_t length = 0;
    while (input->next != end && input->next != '\r' && input->next != '\n') {
        require(input, length < MAX_TOKEN - 1, "this token is too long");
        token->text[length++] = input->next;
        advance(input);
    }
    token->text[length] = '\0';
    require(input, end == '\n' ? accept_line_end(input) : accept(input, end),
            "the line ends early");
}

static int64_t parse_length(const Input *input, const char *text) {
    text += strspn(text, " \t");
    char *end = NULL;
    const int64_t length = strtoll(text, &end, 10);
    require(input, isdigit((unsigned char)*text) && !*end, "expected a length");
    return length;
}

static void parse_header(Input *input, int64_t *body_length) {
    SEAM_SCOPE("http/header");
    seam_volume_from(input->position);
    Token name;
    Token value;
    read_token(input, ':', &name);
    read_token(input, '\n', &value);
    if (strcasecmp(name.text, "Content-Length") == 0) {
        *body_length = parse_length(input, value.text);
    }
    seam_volume_to(input->position);
}

static void skip_body(Input *input, int64_t length) {
    SEAM_SCOPE("http/body");
    seam_volume(length);
    for (; length > 0; length--) {
        advance(input);
    }
}

static void parse_after_method(Input *input) {
    Token token;
    read_token(input, ' ', &token);
    read_token(input, '\n', &token);
    require(input, strcmp(token.text, "HTTP/1.1") == 0, "expected HTTP/1.1");
    int64_t body_length = 0;
    while (!accept_line_end(input)) {
        parse_header(input, &body_length);
    }
    if (body_length > 0) {
        skip_body(input, body_length);
    }
}

static bool is_method(const char *word) {
    static const char *const methods[] = {"GET", "HEAD", "POST", "PUT", "DELETE", "OPTIONS"};
    for (size_t index = 0; index < sizeof methods / sizeof *methods; index++) {
        if (strcmp(word, methods[index]) == 0) {
            return true;
        }
    }
    return false;
}

static void parse_request(Input *input) {
    SEAM_SCOPE("http/request");
    const int64_t start = input->position;
    Token method;
    read_token(input, ' ', &method);
    require(input, is_method(method.text), "no such method");

    const SeamToken scope = seam_enter_named(method.text, SEAM_TIMED);
    parse_after_method(input);
    seam_volume(input->position - start);
    seam_leave(scope);

    seam_volume(input->position - start);
}

int main(void) {
    Input input = {.file = stdin, .next = getc(stdin)};
    int64_t count = 0;
    for (; input.next != EOF; count++) {
        parse_request(&input);
    }
    printf("%" PRId64 " requests, %" PRId64 " bytes\n", count, input.position);
    return 0;
}
