/* Markdown, with tables as GitHub and GitLab have them. */
#pragma once

#include "table/table.h"

/* The user's text as code, so that it is no markup, link or mention. The caller frees it. */
char *markdown_quote(const char *text);

/* All its cells must be text. Names and paths are quoted, and empty columns are left out. */
void markdown_write_table(const Table *table, FILE *stream);
