#!/bin/sh
# Asks php-fpm for a fixed number of invoices, prints their digest, and stops it.
set -eu
export REQUEST_METHOD=GET SCRIPT_FILENAME="$PWD/invoice.php"
for number in $(seq 600); do
    QUERY_STRING=number=$number cgi-fcgi -bind -connect "127.0.0.1:$PORT" </dev/null
done >invoices
grep -c '</li>' invoices
sha256sum invoices
kill -QUIT "$(cat fpm.pid)"
