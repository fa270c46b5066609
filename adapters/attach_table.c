#include "adapters.h"
#include "lua/adapter.h"

AdapterAttach *const adapter_attach[] = {lua_adapter_attach};
const size_t adapter_count = sizeof adapter_attach / sizeof *adapter_attach;
