"""Parses the part of Smalltalk that the workloads use, into tuples whose first item is a kind."""

import re
from typing import Any

Node = tuple[Any, ...]
TOKEN = re.compile(r'''"[^"]*"|('[^']*'|:=|:?\w+:?|[-+*<>=\\/~,]+|\S)''')
BINARY = re.compile(r"[-+*<>=\\/~,]+")
NAME = re.compile(r"[^\W\d]\w*")
KEYWORD = re.compile(r"\w+:")


class Parser:
    def __init__(self, text: str) -> None:
        self.tokens = [token for token in TOKEN.findall(text) if token] + ["]", "]"]

    def take(self) -> str:
        return self.tokens.pop(0)

    def sees(self, pattern: re.Pattern[str] | str) -> bool:
        return bool(re.fullmatch(pattern, self.tokens[0]))

    def until(self, end: str) -> list[str]:
        return list(iter(self.take, end))

    def method(self) -> tuple[str, list[list[str]], Node]:
        """Its selector, the words of each pragma, and its body as a block."""
        selector, arguments, pragmas = "" if self.sees(KEYWORD) else self.take(), [], []
        while self.sees(KEYWORD):
            selector += self.take()
            arguments.append(self.take())
        while self.sees("<"):
            pragmas.append(self.until(">")[1:])
        return selector, pragmas, self.block(arguments)

    def block(self, arguments: list[str]) -> Node:
        temporaries = self.until("|") if self.sees(r"\|") and self.take() else []
        statements = []
        while not self.sees(r"\]"):
            is_return = self.sees(r"\^") and self.take()
            statements.append(("return", self.expression()) if is_return else self.expression())
            if self.sees(r"\."):
                self.take()
        self.take()
        return "block", arguments, temporaries, statements

    def expression(self) -> Node:
        if self.tokens[1] == ":=":
            name, _ = self.take(), self.take()
            return "assign", name, self.expression()
        receiver, selector, arguments = self.binary(), "", []
        while self.sees(KEYWORD):
            selector += self.take()
            arguments.append(self.binary())
        return ("send", selector, receiver, *arguments) if selector else receiver

    def binary(self) -> Node:
        node = self.unary()
        while self.sees(BINARY):
            node = "send", self.take(), node, self.unary()
        return node

    def unary(self) -> Node:
        node = self.primary()
        while self.sees(NAME):
            node = "send", self.take(), node
        return node

    def primary(self) -> Node:
        token = self.take()
        if token == "(":
            node, _ = self.expression(), self.take()
            return node
        if token == "[":
            return self.block([name[1:] for name in self.until("|")] if self.sees(r":\w+") else [])
        if token == "#":
            return "symbol", self.take()
        if token.isdigit() or token[0] == "'":
            return "literal", int(token) if token.isdigit() else token[1:-1]
        return "variable", token
