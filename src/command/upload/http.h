/* A request by way of the program curl, which brings TLS, proxies and retries. */
#pragma once

#include "base/array.h"
#include "base/error.h"

typedef struct HttpRequest {
    const char *url;
    const char *const *headers; /* NULL ends them */
    const char *user;           /* these three may be NULL */
    const char *password;
    const char *token;
    const Bytes *body;
} HttpRequest;

/* Whether curl is installed. */
bool http_check(Error *error);

/* If the server is down or busy, it tries again after 1, 2, 4, 8 and 16 seconds. */
bool http_post(const HttpRequest *request, Error *error);
