/*
 * In Gecko's format a frame is one string: an address, "name (in library) + 12",
 * "name (url:line:column)[source]", or a label.
 */
#include "formats/firefox/frames.h"

static int compare_start(const void *library, const void *address, void *context) {
    (void)context;
    return COMPARE(((const FirefoxLibrary *)library)->start, *(const uint64_t *)address);
}

/* The libraries are listed in the order of their addresses. */
static void place_address(const FirefoxFrames *frames, uint64_t address, Function *function) {
    const FirefoxLibrary *library = ARRAY_LAST_UP_TO(&frames->libraries, &address, compare_start);
    if (library && address < library->end) {
        function->module = library->module;
        function->address = address - library->start + library->offset;
    }
}

/* Takes ":12" off the end. */
static bool take_last_number(Span *text, uint32_t *number) {
    const char *colon = memrchr(text->start, ':', span_size(*text));
    Span digits = {colon ? colon + 1 : text->end, text->end};
    uint64_t value = 0;
    if (!span_take_unsigned(&digits, &value) || !span_is_empty(digits)) {
        return false;
    }
    *number = (uint32_t)value;
    text->end = colon;
    return true;
}

static bool read_script_place(Import *import, Span place, Function *function) {
    if (!take_last_number(&place, &function->line)) {
        return false;
    }
    const uint32_t column = function->line;
    function->variant = take_last_number(&place, &function->line) ? column : 0;
    span_take(&place, "file://");
    function->file = import_string(import, place);
    function->layer = SEAM_LAYER_SCRIPT;
    return true;
}

Function gecko_function(const FirefoxFrames *frames, Span location) {
    Import *import = frames->import;
    Function function = {.layer = SEAM_LAYER_NATIVE};
    const char *library = span_find(location, " (in ");
    const char *open = span_find(location, " (");
    const char *close = memrchr(location.start, ')', span_size(location));
    Span name = location;
    uint64_t address = 0;
    if (span_take(&location, "0x") && span_take_hexadecimal(&location, &address)) {
        place_address(frames, address, &function);
    } else if (library) {
        Span rest = {library + strlen(" (in "), name.end};
        function.module = import_module(import, span_take_until(&rest, ')'));
        name.end = library;
    } else if (open && close > open &&
               read_script_place(import, (Span){open + strlen(" ("), close}, &function)) {
        name.end = open;
    }
    function.name = import_string(import, name);
    return function;
}
