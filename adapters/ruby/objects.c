#include "objects.h"

enum { MAX_CLASS_VARIABLES = 256 };

Text ruby_string_text(const Vm *vm, uintptr_t string) {
    const size_t embedded = vm->ruby->layout.string_embedded;
    String fields;
    if (type_of(vm, string) != TYPE_STRING || !READ(vm->memory, string, &fields)) {
        return (Text){0};
    }
    if (fields.flags & STRING_IS_ON_HEAP) {
        return (Text){fields.bytes, fields.length};
    }
    const bool has_length = embedded > offsetof(String, length);
    return (Text){string + embedded,
                  has_length ? fields.length
                             : fields.flags >> STRING_LENGTH_SHIFT & STRING_LENGTH_MASK};
}

uintptr_t ruby_array_item(const Vm *vm, uintptr_t array, size_t index) {
    Array fields;
    if (type_of(vm, array) != TYPE_ARRAY || !READ(vm->memory, array, &fields)) {
        return 0;
    }
    if (fields.flags & ARRAY_IS_EMBEDDED) {
        fields.length = fields.flags >> ARRAY_LENGTH_SHIFT & vm->ruby->layout.array_length_mask;
        fields.items = array + ARRAY_EMBEDDED;
    }
    return index < fields.length ? field_of(vm, fields.items, index * sizeof array) : 0;
}

bool ruby_text_is(const Vm *vm, Text text, const char *wanted) {
    char letters[16];
    return text.length == strlen(wanted) && text_copy(vm->memory, text, letters, sizeof letters) &&
           strcmp(letters, wanted) == 0;
}

/* The table is an array of pages. Each page has a String and a Symbol for each serial number. */
static Text look_up_serial(const Vm *vm, uintptr_t table, size_t serial) {
    enum { PER_PAGE = 512 };
    const uintptr_t page = ruby_array_item(vm, table, serial / PER_PAGE);
    return ruby_string_text(vm, ruby_array_item(vm, page, serial % PER_PAGE * 2));
}

/* No release exports it. An operator's ID is its character, which identifies the table. */
static uintptr_t find_symbol_table(const Vm *vm) {
    const Text variables = vm->ruby->variables;
    for (size_t at = 0; !vm->ruby->symbol_table && at < variables.length; at += sizeof at) {
        const uintptr_t table = field_of(vm, variables.start, at);
        if (!vm_has_code(vm, table) && ruby_text_is(vm, look_up_serial(vm, table, '+'), "+") &&
            ruby_text_is(vm, look_up_serial(vm, table, '/'), "/")) {
            vm->ruby->symbol_table = variables.start + at;
        }
    }
    return field_of(vm, vm->ruby->symbol_table, 0);
}

Text ruby_id_text(const Vm *vm, uintptr_t id) {
    const size_t serial = id > vm->ruby->layout.last_operator ? id >> ID_SERIAL_SHIFT : id;
    return look_up_serial(vm, find_symbol_table(vm), serial);
}

/* In 3.1 a class has a hash table of its instance variables. */
static uintptr_t find_in_table(const Vm *vm, uintptr_t class, const char *name) {
    const uintptr_t table = field_of(vm, field_of(vm, class, CLASS_EXTENSION), EXTENSION_VARIABLES);
    struct {
        size_t first, end;
        uintptr_t entries;
    } rows;
    struct {
        uintptr_t hash, id, value;
    } row;
    if (!table || !READ(vm->memory, table + TABLE_FIRST, &rows)) {
        return 0;
    }
    for (size_t i = rows.first; i < rows.end && i - rows.first < MAX_CLASS_VARIABLES &&
                                READ_AT(vm->memory, rows.entries, i, &row);
         i++) {
        if (ruby_text_is(vm, ruby_id_text(vm, row.id), name)) {
            return row.value;
        }
    }
    return 0;
}

/* In 3.2 it has an array of them, and a shape that names the last and leads to those before it. */
static uintptr_t find_by_shape(const Vm *vm, uintptr_t class, const char *name) {
    const uintptr_t shapes = field_of(vm, vm->ruby->vm, vm->ruby->layout.vm_shapes);
    Shape shape = {.parent = field_of(vm, class, 0) >> SHAPE_ID_SHIFT};
    for (int i = 0; i < MAX_CLASS_VARIABLES && READ_AT(vm->memory, shapes, shape.parent, &shape) &&
                    shape.variable_count > 0;
         i++) {
        if (ruby_text_is(vm, ruby_id_text(vm, shape.variable), name)) {
            return field_of(vm, field_of(vm, class, CLASS_VARIABLES),
                            (shape.variable_count - 1) * sizeof class);
        }
    }
    return 0;
}

/* What later releases keep in a field at `offset` is a hidden instance variable before 3.3. */
static uintptr_t class_field(const Vm *vm, uintptr_t class, size_t offset, const char *name) {
    const uintptr_t type = type_of(vm, class);
    if (type != TYPE_CLASS && type != TYPE_MODULE) {
        return 0;
    }
    if (offset) {
        return field_of(vm, class, offset);
    }
    return (vm->ruby->layout.vm_shapes ? find_by_shape : find_in_table)(vm, class, name);
}

const char *ruby_owner_name(const Vm *vm, uintptr_t owner, char *name, size_t capacity) {
    const Layout *layout = &vm->ruby->layout;
    const bool is_singleton =
        type_of(vm, owner) == TYPE_CLASS && field_of(vm, owner, 0) & layout->singleton_flag;
    const uintptr_t class =
        is_singleton ? class_field(vm, owner, layout->class_attached, "__attached__") : owner;
    const uintptr_t path = class_field(vm, class, layout->class_path, "__classpath__");
    text_copy(vm->memory, ruby_string_text(vm, path), name, capacity);
    if (name[0] == '#') {
        name[0] = '\0'; /* it is in a module with no name, and so its own has an address in it */
    }
    return is_singleton ? "." : "#";
}
