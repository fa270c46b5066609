"""A handler that compiles its template at each request. It serves both WSGI and ASGI."""

import json

import shop
from flask import render_template_string

TEMPLATE = "{% for line in lines %}<li>{{ line.item | title }}: {{ line.cents }}{% endfor %}" * 3


def invoice(number):
    lines = [{"item": f"part-{item}", "cents": item * number % 997} for item in range(10)]
    with shop.wsgi.app_context():
        page = render_template_string(TEMPLATE, lines=lines)  # the slow line
    return json.dumps({"page": page})


shop.invoice = invoice
wsgi, asgi = shop.wsgi, shop.asgi
