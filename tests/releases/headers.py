"""Turns a released header into C that compiles only if today's header still says the same."""

import re

from harness import run

# Programs have these in arrays or pass them by value, and they have no `size` to tell of growth.
CANNOT_GROW = {"SeamCodePlace", "SeamNativeFrame", "SeamPosition"}

ATTRIBUTE = re.compile(r"__attribute__\s*\((\((?:[^()]|\([^()]*\))*\))\)")
FUNCTION_BODY = re.compile(r"\)\s*\{.*?^\}", re.DOTALL | re.MULTILINE)
STRUCT = re.compile(r"(?:typedef )?struct\s+(\w+) \{(.*?)\}[^;]*;", re.DOTALL)
ENUM = re.compile(r"(?:typedef )?enum (\w*) ?\{(.*?)\}[^;]*;", re.DOTALL)


def is_public(name):
    return not name.endswith("_")


def declared_name(declaration):
    """The name before the first bracket, or the last one, or that of a pointer to a function."""
    return re.search(r"\w+(?=\)\(|\(\w|\[|$)", declaration)[0]


def own_text(preprocessed):
    """Without what comes from the system's headers."""
    parts = re.split(r'^# \d+ "(.*)".*\n', preprocessed, flags=re.MULTILINE)
    return "".join(text for path, text in zip(parts[1::2], parts[2::2])
                   if re.search(r"/seam/\w+\.h$", path))


def statements(text):
    return [" ".join(part.split()) for part in text.split(";") if part.strip()]


class Header:
    """The public declarations that a program gets by including one header."""

    def __init__(self, folder, name, defines):
        self.include = f"#include <seam/{name}>\n"
        text = own_text(run("gcc", "-E", "-dD", f"-I{folder}", *defines, "-xc", "-",
                            input=self.include).stdout)
        macros = [row for row in re.findall(r"^#define (\w+)(\(.*?\))? ?(.*)", text, re.MULTILINE)
                  if is_public(row[0])]
        # A macro with parameters must take as many as before, and a number must keep its value.
        self.macros = {name: parameters.count(",") if parameters else "no parameters"
                       for name, parameters, _ in macros}
        self.numbers = {name: body for name, parameters, body in macros
                        if not parameters and re.match(r"\(?(\d|UINT)", body)}
        text = ATTRIBUTE.sub("", re.sub(r"^#.*", "", text, flags=re.MULTILINE))
        text = FUNCTION_BODY.sub(");", text)
        self.structs = {name: statements(body) for name, body in STRUCT.findall(text)
                        if is_public(name)}
        self.enums = ENUM.findall(text)
        self.others = [declaration for declaration in statements(ENUM.sub("", STRUCT.sub("", text)))
                       if is_public(declared_name(declaration))]


def holds(condition, failure):
    return f'_Static_assert({condition}, "{failure}");'


def struct_assertions(name, fields, new_fields):
    old = f"struct Old{name}"
    yield f"{old} {{ {'; '.join(fields)}; }};"
    for field in map(declared_name, fields):
        yield holds(f"offsetof({name}, {field}) == offsetof({old}, {field})",
                    f"{name}.{field} has moved")
        yield holds(f"__builtin_types_compatible_p(typeof(&(({name} *)0)->{field}),"
                    f" typeof(&(({old} *)0)->{field}))", f"{name}.{field} has another type")
    if name in CANNOT_GROW:
        yield holds(f"sizeof({name}) == sizeof({old})", f"{name} has another size")
    elif fields[0] == "size_t size":
        # An old program's `size` covers the padding at the end, which may hold anything.
        for field in map(declared_name, new_fields[len(fields):]):
            yield holds(f"offsetof({name}, {field}) >= sizeof({old})",
                        f"{name}.{field} is in what was padding")


def enum_assertions(name, body):
    if name:
        yield f"extern {name} old_{name};"
    yield "enum {" + body.replace("SEAM_", "OLD_SEAM_") + "};"
    for constant in filter(is_public, re.findall(r"SEAM_\w+", body)):
        yield holds(f"(int){constant} == (int)OLD_{constant}", f"{constant} has another value")


def redeclaration(declaration):
    """C lets a type or a function be declared again, but only as what it is."""
    name = declared_name(declaration)
    yield f"#undef {name}\nextern typeof({name}) *old_{name};"  # fails if the name is gone
    yield f"{declaration};"


def assertions(old, new):
    lines = [old.include]
    for name, value in old.numbers.items():
        lines.append(holds(f"({name}) == ({value})", f"{name} has another value"))
    for name, body in old.enums:
        lines += enum_assertions(name, body)
    for name, fields in old.structs.items():
        lines += struct_assertions(name, fields, new.structs.get(name, []))
    for declaration in old.others:
        lines += redeclaration(declaration)
    return "\n".join(lines)
