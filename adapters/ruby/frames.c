#include "frames.h"

#include "kit/cache.h"
#include "objects.h"

enum { NAME_CAPACITY = 256, PATH_CAPACITY = 1024, MAX_NESTING = 64 };

static bool read_environment(const Vm *vm, uintptr_t pointer, Environment *environment) {
    return is_object_address(pointer) &&
           READ(vm->memory, pointer - offsetof(Environment, flags), environment);
}

static FrameKind kind_of(const Frame *frame) {
    switch (frame->environment.flags & MAGIC_MASK) {
    case MAGIC_TOP:
        return frame->control.pc ? FRAME_RUBY : FRAME_HIDDEN; /* else it loads an extension */
    case MAGIC_METHOD:
    case MAGIC_BLOCK:
    case MAGIC_CLASS:
    case MAGIC_EVAL:
        return FRAME_RUBY;
    case MAGIC_RESCUE:
        return FRAME_RESCUE;
    case MAGIC_C_METHOD:
        return FRAME_C_METHOD;
    case MAGIC_C_BLOCK:
    case MAGIC_DUMMY:
        return FRAME_HIDDEN;
    default:
        return FRAME_UNREADABLE;
    }
}

Frame ruby_frame_read(const Vm *vm, const Fiber *fiber, size_t index) {
    const uintptr_t address = fiber->context.frame + index * vm->ruby->layout.frame_size;
    Frame frame = {0};
    if (index < fiber->depth && READ(vm->memory, address, &frame.control) &&
        read_environment(vm, frame.control.environment, &frame.environment)) {
        frame.kind = kind_of(&frame);
    }
    return frame;
}

static bool is_block_method(const Frame *frame) {
    return frame->environment.flags & FLAG_BLOCK_METHOD;
}

/* The method that a frame runs, or that its block is written in; or all zeros. */
static MethodEntry find_method(const Vm *vm, const Frame *frame) {
    enum { TAG = 3 };
    Environment environment = frame->environment;
    for (int i = 0; !(environment.flags & FLAG_LOCAL) && !is_block_method(frame); i++) {
        if (i == MAX_NESTING || !read_environment(vm, environment.outer & ~TAG, &environment)) {
            return (MethodEntry){0};
        }
    }
    MethodEntry method = {0};
    if (is_object_address(environment.method) && READ(vm->memory, environment.method, &method) &&
        (method.flags & INTERNAL_MASK) == INTERNAL_SPECIAL_VARIABLES) {
        const uintptr_t address = field_of(vm, environment.method, SPECIAL_VARIABLES_METHOD);
        method.flags =
            is_object_address(address) && READ(vm->memory, address, &method) ? method.flags : 0;
    }
    return (method.flags & INTERNAL_MASK) == INTERNAL_METHOD ? method : (MethodEntry){0};
}

/* An alias goes by the name of its definition. */
static Text method_name(const Vm *vm, const MethodEntry *method) {
    return ruby_id_text(vm, field_of(vm, method->definition, vm->ruby->layout.definition_id));
}

__attribute__((noinline)) static SeamFunction
define_c_method(const Vm *vm, const MethodEntry *method, uintptr_t function) {
    char name[NAME_CAPACITY];
    char owner[NAME_CAPACITY];
    const char *separator = ruby_owner_name(vm, method->owner, owner, sizeof owner);
    if (!text_copy(vm->memory, method_name(vm, method), name, sizeof name)) {
        return 0;
    }
    return define_once(&(SeamFunctionInfo){.size = sizeof(SeamFunctionInfo),
                                           .name = name,
                                           .prefix = owner,
                                           .separator = separator,
                                           .native = function},
                       function);
}

/* A block's label ends with its method's, as in "block in total". The class goes before that. */
static void name_block(const Vm *vm, const Body *body, SeamFunctionInfo *info, StringBuffer *name) {
    const size_t length = strlen(info->name);
    const size_t method_length = ruby_string_text(vm, body->base_label).length;
    for (size_t i = 0; i < length; i++) {
        if (i + method_length == length && info->prefix[0]) {
            buffer_add(name, info->prefix);
            buffer_add(name, info->separator);
        }
        buffer_add_letter(name, info->name[i]);
    }
    info->name = name->letters;
    info->prefix = NULL;
}

/* Returns false if the path is a title, such as "-e", "(eval)" or "<internal:kernel>". */
static bool copy_path(const Vm *vm, uintptr_t paths, char path[PATH_CAPACITY]) {
    const Text real = ruby_string_text(vm, ruby_array_item(vm, paths, 1));
    const uintptr_t given =
        type_of(vm, paths) == TYPE_ARRAY ? ruby_array_item(vm, paths, 0) : paths;
    text_copy(vm->memory, real.start ? real : ruby_string_text(vm, given), path, PATH_CAPACITY);
    return path[0] != '<' && path[0] != '(' && path[0] != '-';
}

static uint32_t line_number(int32_t line) {
    return line > 0 ? line : 0; /* eval may be given any */
}

__attribute__((noinline)) static SeamFunction define_ruby(const Vm *vm, const Frame *frame,
                                                          const Code *code) {
    const Layout *layout = &vm->ruby->layout;
    const MethodEntry *method = &code->method;
    const uintptr_t magic = frame->environment.flags & MAGIC_MASK;
    const Text label =
        is_block_method(frame) ? method_name(vm, method) : ruby_string_text(vm, code->body.label);
    char name[NAME_CAPACITY];
    char owner[NAME_CAPACITY];
    char path[PATH_CAPACITY];
    StringBuffer block = {0};
    int32_t last_line = 0;
    const bool is_file = copy_path(vm, code->body.paths, path);
    if (!text_copy(vm->memory, label, name, sizeof name) ||
        !READ(vm->memory, code->address + layout->body_last_line, &last_line)) {
        return 0;
    }
    SeamFunctionInfo info = {
        .size = sizeof info,
        .name = name,
        .prefix = owner,
        .separator = ruby_owner_name(vm, method->owner, owner, sizeof owner),
        .file = path,
        .language = RUBY_ADAPTER_NAME,
        .line = line_number((int32_t)code->body.first_line >> (layout->release == 301)),
        .last_line = line_number(last_line),
        .source = is_file ? 0 : SEAM_NO_SOURCE};
    if (magic == MAGIC_BLOCK && !is_block_method(frame)) {
        name_block(vm, &code->body, &info, &block);
    } else if (magic == MAGIC_TOP && strcmp(name, "<top (required)>") == 0) {
        info.name = "<top>";
    } else if (magic == MAGIC_EVAL && code->body.type == ISEQ_TYPE_EVAL) {
        info.name = "<eval>"; /* Ruby gives it the label of the code that it is evaluated in */
        info.prefix = NULL;
    }
    /* Two blocks on one line have the same label. */
    info.variant = magic == MAGIC_BLOCK ? code->body.word_count : 0;
    return define_once(&info, code->body.word_count);
}

Code ruby_frame_read_code(const Vm *vm, const Frame *frame) {
    const MethodEntry method = find_method(vm, frame);
    Code code = {.key = KEY(method.definition, method.called_id, method.owner), .method = method};
    if (frame->kind == FRAME_C_METHOD) {
        code.c_function = field_of(vm, method.definition, DEFINITION_C_FUNCTION);
        code.key = code.c_function ? KEY(code.key, code.c_function) : 0;
        return code;
    }
    const uintptr_t iseq = frame->control.iseq;
    code.address = field_of(vm, iseq, ISEQ_BODY);
    if ((field_of(vm, iseq, 0) & INTERNAL_MASK) != INTERNAL_ISEQ ||
        !is_object_address(code.address) || !READ(vm->memory, code.address, &code.body)) {
        return (Code){0};
    }
    const Body *body = &code.body;
    code.key = KEY(code.key, iseq, body->words, body->paths, body->label,
                   (uint64_t)body->word_count << 32 | body->first_line);
    return code;
}

Code ruby_frame_code(const Vm *vm, const Frame *frame) {
    Code code = ruby_frame_read_code(vm, frame);
    if (code.key && frame->kind == FRAME_C_METHOD) {
        code.function = CACHED(code.key, define_c_method(vm, &code.method, code.c_function));
    } else if (code.key && frame->kind == FRAME_RUBY) {
        code.function = CACHED(code.key, define_ruby(vm, frame, &code));
    }
    return code;
}
