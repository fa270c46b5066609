/* V8's .heapprofile: a tree under "head", in which each node has the bytes that it allocated. */
#include "formats/json/detect.h"
#include "formats/json/readers.h"
#include "formats/json/v8_tree.h"

bool heapprofile_recognize(const Bytes *contents) {
    return json_format(contents) == JSON_HEAPPROFILE;
}

static bool add_size(V8Tree *tree, const V8Node *node, size_t dataset, Error *error) {
    const Json *size = json_member(tree->tape, node->source, "selfSize");
    Entry entry = {.thread = import_only_thread(tree->import)};
    if (!json_decimal(tree->tape, size, 0, &entry.value)) {
        return FAIL(error, "a node has no valid \"selfSize\"");
    }
    entry.stack = entry.value ? import_rooted(tree->import, node->stack) : 0;
    return import_entry(tree->import, dataset, entry, error);
}

static bool read_profile(V8Tree *tree, Error *error) {
    const Json *root = tree->tape->values.items;
    const Json *head = json_member(tree->tape, root, "head");
    size_t dataset = 0;
    if (!json_is(head, JSON_OBJECT)) {
        return JSON_FAIL(tree->tape, head ? head : root, error, "expected a tree under \"head\"");
    }
    v8_tree_add_head(tree, head);
    if (!v8_tree_place(tree, error) ||
        !import_dataset(tree->import, span_of("heap"), span_of("bytes"), &dataset, error)) {
        return false;
    }
    ARRAY_EACH(node, &tree->nodes) {
        if (!add_size(tree, node, dataset, error)) {
            return json_blame(tree->tape, node->source, error);
        }
    }
    return true;
}

bool heapprofile_import(const Bytes *contents, Import *import, Error *error) {
    return v8_tree_import(contents, import, read_profile, error);
}
