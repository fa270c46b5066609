/* PHP, whose VM is the Zend Engine: the command, php-fpm, and other servers that embed it. */
#include "conventions.h"
#include "hooks.h"
#include "kit/descriptor.h"
#include "language.h"
#include "recognize.h"
#include "unwind.h"
#include "walk.h"

const SeamAdapter php_adapter = {
    .size = sizeof(SeamAdapter),
    .name = PHP_ADAPTER_NAME,
    .context_size = sizeof(Php),
    .recognize = php_recognize,
    .walk = php_walk,
    .unwind = php_unwind,
    .hook = IN_PROGRAM(php_hook),
    .language = IN_COMMAND(&php_language),
    .conventions = IN_COMMAND(&php_conventions),
};
