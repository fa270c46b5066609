#include "ops.h"

#include <stddef.h>

#include "kit/cache.h"
#include "objects.h"

enum {
    MOST_OPS = 8190, /* that a sample looks at in one tree; later ones get their statement's line */
    LONGEST_WHOLE = 1024, /* for list_once */
    DEEPEST = 128,        /* deeper ops share a line */
    /* A remembered position has its line, and its offset plus two. It has one for no offset. */
    OFFSET_BITS = 13,
    NO_OFFSET = 1,
};

/* Visits each op after its children. */
typedef struct OpCursor {
    const Vm *vm;
    uintptr_t root;
    uintptr_t address;
    Op op;
    uint32_t offset;
    size_t reads;
    size_t depth;
    uint32_t lines[DEEPEST]; /* at each depth, of the last statement that began */
} OpCursor;

static void cursor_open(OpCursor *cursor, const Vm *vm, uintptr_t root) {
    cursor->vm = vm;
    cursor->root = root;
    cursor->address = cursor->reads = cursor->depth = cursor->lines[0] = 0;
    cursor->offset = SEAM_NO_OFFSET;
}

static uint32_t *cursor_line(OpCursor *cursor) {
    return &cursor->lines[cursor->depth < DEEPEST ? cursor->depth : DEEPEST - 1];
}

static bool cursor_move(OpCursor *cursor, uintptr_t address) {
    cursor->address = address;
    return cursor->reads++ < MOST_OPS && READ_OBJECT(cursor->vm, address, &cursor->op);
}

static bool cursor_descend(OpCursor *cursor, uintptr_t address) {
    while (cursor_move(cursor, address)) {
        if (op_is_statement(cursor->vm, &cursor->op)) {
            *cursor_line(cursor) = cursor->op.line;
        }
        address = cursor->op.flags & OP_HAS_CHILDREN ? word_at(cursor->vm, address, OP_OPERAND) : 0;
        if (!address) {
            return true;
        }
        const uint32_t line = *cursor_line(cursor);
        cursor->depth++;
        *cursor_line(cursor) = line;
    }
    return false;
}

/* Null ops are visited too, but have no offset of their own. */
static bool cursor_next(OpCursor *cursor) {
    const bool has_moved = !cursor->address                  ? cursor_descend(cursor, cursor->root)
                           : cursor->address == cursor->root ? false
                           : cursor->op.bits & OP_HAS_SIBLING
                               ? cursor_descend(cursor, cursor->op.sibling)
                               : cursor->depth-- && cursor_move(cursor, cursor->op.sibling);
    cursor->offset += has_moved && op_type(&cursor->op);
    return has_moved;
}

Extent perl_tree_extent(const Vm *vm, uintptr_t root) {
    Extent extent = {0};
    OpCursor cursor;
    for (cursor_open(&cursor, vm, root); cursor_next(&cursor);) {
        const uint32_t line = op_is_statement(vm, &cursor.op) ? cursor.op.line : 0;
        if (line && !extent.first_statement && op_type(&cursor.op)) {
            extent.first_statement = cursor.address;
        }
        extent.first_line =
            line && (!extent.first_line || line < extent.first_line) ? line : extent.first_line;
        extent.shape = (uint32_t)KEY(extent.shape, op_type(&cursor.op));
        extent.last_line = line > extent.last_line ? line : extent.last_line;
    }
    extent.last_line = cursor.address == root ? extent.last_line : 0;
    extent.size = cursor.offset + 1;
    return extent;
}

typedef struct Tree {
    const Vm *vm;
    uintptr_t root;
    uint32_t line; /* for ops that come before any statement */
} Tree;

static bool list_part(void *context, SeamFunction function, CodePart part) {
    const Tree *tree = context;
    const Vm *vm = tree->vm;
    OpCursor cursor;
    for (cursor_open(&cursor, vm, tree->root); cursor_next(&cursor);) {
        const unsigned type = op_type(&cursor.op);
        if (!type || cursor.offset < part.first || cursor.offset >= part.end) {
            continue;
        }
        char name[32];
        char description[64] = "; ";
        op_text(vm, vm->perl->op_names, type, name, sizeof name);
        op_text(vm, vm->perl->op_descriptions, type, description + 2, sizeof description - 2);
        const uint32_t line = *cursor_line(&cursor);
        const SeamPosition position = {line ? line : tree->line, cursor.offset};
        const char *operands = strcmp(name, description + 2) == 0 ? NULL : description;
        if (!define_instruction_at(function, position, name, operands)) {
            return false;
        }
    }
    return true;
}

static SeamPosition find_op(const Tree *tree, uintptr_t op) {
    OpCursor cursor;
    for (cursor_open(&cursor, tree->vm, tree->root); cursor_next(&cursor);) {
        if (cursor.address == op) {
            return (SeamPosition){*cursor_line(&cursor), cursor.offset};
        }
    }
    return (SeamPosition){.offset = SEAM_NO_OFFSET};
}

/* The name that a call's last operand has, or zero. With threads, constants are in the pad. */
static uintptr_t called_name(const Vm *vm, const Site *site, uintptr_t address) {
    const Layout *layout = &vm->perl->layout;
    Op op;
    if (!READ_OBJECT(vm, address, &op) ||
        (op_type(&op) != layout->op_gv && op_type(&op) != layout->op_method_named)) {
        return 0;
    }
    const uintptr_t operand = word_at(vm, address, OP_OPERAND);
    const uintptr_t slots = word_at(vm, site->pad, offsetof(Value, data));
    const size_t slot = op_type(&op) == layout->op_gv ? operand : op.target;
    return perl_callee_key(vm, vm->perl->has_threads ? item_at(vm, slots, slot) : operand);
}

/*
 * A context has only the op that its call returns to. The calls that end the branches of an `if`
 * share that op, so the callee's name has to tell them apart.
 */
static SeamPosition find_call(const Tree *tree, const Site *site) {
    Code callee;
    const uintptr_t name =
        perl_code_read(tree->vm, site->callee, &callee) ? perl_code_name(tree->vm, &callee).key : 0;
    SeamPosition found[2]; /* among all such calls, and among those of that name */
    size_t counts[2] = {0};
    uintptr_t operand = 0;
    OpCursor cursor;
    for (cursor_open(&cursor, tree->vm, tree->root); cursor_next(&cursor);) {
        if (op_type(&cursor.op) == site->call_type && cursor.op.next == site->return_op) {
            const bool has_name = name && called_name(tree->vm, site, operand) == name;
            for (int i = 0; i <= has_name; i++) {
                found[i] = (SeamPosition){*cursor_line(&cursor), cursor.offset};
                counts[i]++;
            }
        }
        operand = op_type(&cursor.op) ? cursor.address : operand;
    }
    return counts[0] == 1   ? found[0]
           : counts[1] == 1 ? found[1]
                            : (SeamPosition){.offset = SEAM_NO_OFFSET};
}

/* Zero if it is too far, or the op is in a pattern or a replacement, which is a tree by itself. */
static uintptr_t find_root(const Vm *vm, uintptr_t address, Op *root) {
    for (size_t i = 0; i < MOST_OPS && READ_OBJECT(vm, address, root); i++) {
        if (!root->sibling) {
            return root->private_flags & OP_IS_ROOT ? address : 0;
        }
        address = root->sibling;
    }
    return 0;
}

static uint32_t line_of(const Vm *vm, uintptr_t statement) {
    Op op;
    return READ_OBJECT(vm, statement, &op) ? op.line : 0;
}

/* While a call starts or `die` unwinds, the statement is that of another function. */
static uint32_t find_statement_line(const Vm *vm, uintptr_t root, const Site *site) {
    Op op;
    const uintptr_t own_root = root ? find_root(vm, root, &op) : 0;
    const uintptr_t its_root = find_root(vm, site->statement, &op);
    return line_of(vm,
                   !own_root || !its_root || its_root == own_root ? site->statement : site->block);
}

__attribute__((noinline)) static uint32_t find_position(const Vm *vm, SeamFunction function,
                                                        uintptr_t root, const Site *site) {
    Tree tree = {vm, root, 0};
    Op op;
    if (!root) {
        tree.root = find_root(vm, site->block ? site->block : site->statement, &op);
    }
    const SeamPosition found = site->call_type ? find_call(&tree, site) : find_op(&tree, site->op);
    const uint32_t line = found.line ? found.line : find_statement_line(vm, tree.root, site);
    if (found.offset != SEAM_NO_OFFSET) {
        tree.line = line;
        const uint32_t size =
            CACHED(KEY(function, tree.root), perl_tree_extent(vm, tree.root).size);
        list_once(function, size, LONGEST_WHOLE, found.offset, list_part, &tree);
    }
    return (line >> (32 - OFFSET_BITS) ? 0 : line << OFFSET_BITS) | (found.offset + 1 + NO_OFFSET);
}

/*
 * A sub's function stands for the shape and lines of its tree. Other code has to show by its
 * contents that it is not a newer tree at the same address.
 */
SeamPosition perl_locate(const Vm *vm, SeamFunction function, uintptr_t root, const Site *site) {
    const uint32_t line = root || !function ? 0 : line_of(vm, site->statement);
    if (!function || (!root && !is_statement_at(vm, site->statement))) {
        return (SeamPosition){line, SEAM_NO_OFFSET};
    }
    const uint32_t position =
        CACHED(KEY(function, root, site->statement, line, site->block, site->op, site->return_op,
                   word_at(vm, site->op, offsetof(Op, next)), site->callee_name),
               find_position(vm, function, root, site));
    return (SeamPosition){position >> OFFSET_BITS, position % (1U << OFFSET_BITS) - 1 - NO_OFFSET};
}
