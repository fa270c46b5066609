<?php // phpcs:disable
// name: PHP
// command: php
// version: {command} --version
// releases: 8\.[1245]
// run: {command} -dopcache.enable_cli=1 -dopcache.jit_buffer_size=16M -dopcache.jit=tracing -dopcache.optimization_level=0 {file}
// layers: jit
// callback under: array_map
// workload: php.php
// lacks lines: opcache keeps no lines for its code
