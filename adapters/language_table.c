#include "adapters.h"
#include "lua/adapter.h"

const SeamLanguage *const adapter_languages[] = {&lua_adapter_language, NULL};
