/* The frames of a Firefox profile, and the categories and libraries that they refer to. */
#pragma once

#include "formats/firefox/table.h"
#include "formats/import/import.h"

typedef struct FirefoxCategory {
    uint32_t layer; /* LAYER_COUNT if its name does not tell */
    const Json *subcategories;
} FirefoxCategory;

typedef struct FirefoxLibrary {
    uint64_t start; /* only Gecko's format has addresses */
    uint64_t end;
    uint64_t offset;
    ModuleId module;
} FirefoxLibrary;

typedef struct FirefoxFrame {
    Location location;
    bool has_category; /* if not, it is in its caller's */
} FirefoxFrame;

/* Set the first two fields, and zero the rest. */
typedef struct FirefoxFrames {
    Import *import;
    const JsonTape *tape;
    ARRAY(FirefoxCategory) categories;
    ARRAY(FirefoxLibrary) libraries;
    ARRAY(FirefoxFrame) rows;
    const Json *strings;
    ARRAY(StringId) string_ids; /* by a string's index, once it has been needed */
} FirefoxFrames;

/* Each of these three replaces what was read before. */
void firefox_read_categories(FirefoxFrames *frames, const Json *categories);
void firefox_read_libraries(FirefoxFrames *frames, const Json *libraries);

/* `owner` is a thread or `shared`, whichever has the tables. The message has the place. */
bool firefox_read_frames(FirefoxFrames *frames, const Json *owner, const Json *shared,
                         Error *error);

void firefox_frames_free(FirefoxFrames *frames);

/* The function that a frame of Gecko's format names. Its layer is script or native. */
Function gecko_function(const FirefoxFrames *frames, Span location);
