"""The programs of `make field`. docs/internals/field.md says how to add one."""

from typing import Any

from peers import CPROFILE, JFR, JIT_PROFILE, V8, ZPROF
from program import Expected, Program

HTTP_LOAD = "python3 $WORKLOADS/http_load.py $PORT"
IN_HOSTS = "cp $WORKLOADS/lua_hosts/*.lua ."
RUBY_FILES = "cp /usr/lib/ruby/3*/fileutils.rb /usr/lib/ruby/3*/set.rb ."
TYPESCRIPT = "typescript@5.9.3"
COARSE_LINES = Expected("DebugNonSafepoints", only_attached=True)


def unsupported(name: str, command: str, debian: str, prepare: str = "",
                quick: bool = False, is_native: bool = False) -> Program:
    """A runtime that has no adapter. Its workload allocates, so that its collector runs."""
    named = Expected("has native stacks only: Seam cannot read its own|functions have no names")
    return Program(name, command, debian, prepare=prepare, supported=False, quick=quick,
                   warnings=[] if is_native else [named])


def planted(name: str, command: str, file: str, prepare: str = ":", **fields: Any) -> Program:
    """A caller of a program's library, with a slow line that the summary must name."""
    return Program(f"{name}-caller", command, slow_line=file,
                   prepare=f"cp $WORKLOADS/planted/{file} .; {prepare}", **fields)


PROGRAMS = [
    Program("gunicorn", "gunicorn --bind 127.0.0.1:$PORT --workers 2 --log-level warning shop:wsgi",
            debian="gunicorn python3-flask", prepare="cp $WORKLOADS/shop.py .", load=HTTP_LOAD,
            function="invoice", attaches=True, quick=True),
    Program("uvicorn", "uvicorn --host 127.0.0.1 --port $PORT --log-level warning shop:asgi",
            debian="uvicorn python3-flask", prepare="cp $WORKLOADS/shop.py .", load=HTTP_LOAD,
            function="invoice"),
    Program("mypy", "mypy --strict --no-incremental --cache-dir /dev/null $WORKLOADS/http_load.py",
            debian="mypy", function="console_entry"),
    Program("pytest", "python3 -m cProfile -o peer.prof -m pytest -q pricing_test.py",
            debian="python3-pytest", prepare="cp $WORKLOADS/pricing_test.py .",
            options="--clock wall", varies=r" in [\d.]+s.*", function="pytest_runtestloop",
            peer=CPROFILE),
    Program("numba", "python3 $WORKLOADS/mandelbrot.py", conda="python=3.12 numba",
            function="render"),
    Program("tsc", "node --cpu-prof --cpu-prof-name peer.cpuprofile $MODULES/typescript/lib/tsc.js "
            "--strict --target es2020 --lib es2020 --outDir out $WORKLOADS/routes.ts",
            conda="nodejs=22", npm=TYPESCRIPT, products="out/*", function="executeCommandLine",
            peer=V8),
    Program("esbuild", "esbuild $MODULES/typescript/lib/_tsc.js --minify --log-level=error "
            "--outfile=out.js", npm=f"esbuild@0.25.10 {TYPESCRIPT}", products="out.js",
            quick=True),
    Program("javac", "javac -d out @sources -J-Xlog:jfr+startup=off "
            "-J-XX:StartFlightRecording:filename=peer.jfr,settings=$WORKLOADS/samples.jfc",
            debian="default-jdk-headless",
            prepare="find $SOURCE/tests/java -name '*.java' | sort >sources",
            products="out/**/*.class", function="compile", peer=JFR),
    Program("maxima", "maxima --very-quiet --batch $WORKLOADS/algebra.mac", debian="maxima",
            function="MEVAL"),
    Program("neovim", "nvim --headless --clean -n -c 'luafile $WORKLOADS/editing.lua' -c qall!",
            debian="neovim", function="edit", peer=JIT_PROFILE),
    Program("redis", "redis-server --bind 127.0.0.1 --port $PORT --save '' --logfile log",
            debian="redis-server", load="sh $WORKLOADS/redis_load.sh", function="aeMain",
            quick=True),
    Program("redis-alloc",  # this build has a jemalloc of its own
            "redis-server --bind 127.0.0.1 --port $PORT --save '' --logfile log",
            debian="redis-tools", conda="redis-server=7", load="sh $WORKLOADS/redis_load.sh",
            options="--alloc", function="aeMain",
            warnings=[Expected("maps memory without malloc", excuses=["peak"])]),
    Program("haproxy", "/usr/sbin/haproxy -f $WORKLOADS/haproxy.cfg", debian="haproxy",
            prepare=IN_HOSTS, load=HTTP_LOAD, function="invoice", attaches=True),
    Program("nmap", "nmap --script ./in_nmap.nse", debian="nmap",  # it has no target to scan
            prepare=f"{IN_HOSTS}; cp in_nmap.lua in_nmap.nse", varies=r"(Starting|Nmap done).*",
            function="invoice"),
    Program("luatex", r"luatex --ini --interaction=batchmode '\catcode`\{1 \catcode`\}2 "
            r"\directlua{dofile([[invoices.lua]])}\end'", debian="texlive-binaries",
            prepare=IN_HOSTS, function="invoice"),
    Program("tshark", "tshark -n -r packets.pcap -X lua_script:in_tshark.lua", debian="tshark",
            prepare=f"{IN_HOSTS}; for i in $(seq 1500); do printf '0 %02x\\n' $((i % 256)); done | "
            "text2pcap -q -u 7000,7000 - packets.pcap", function="invoice"),
    Program("tarantool", "tarantool invoices.lua", debian="tarantool", prepare=IN_HOSTS,
            warnings=[Expected("LuaJIT in .* has native stacks only")]),
    Program("pod2man", "pod2man --date 2024-01-01 long.pod long.1", debian="perl",
            prepare="for _ in 1 2 3 4 5 6; do cat /usr/share/perl/5.*.*/pod/perldiag.pod; done "
            ">long.pod", products="long.1", function="parse_lines", quick=True),
    Program("composer", "env COMPOSER_DISABLE_NETWORK=1 COMPOSER_ALLOW_SUPERUSER=1 "
            "composer update --no-audit --no-install --no-interaction", debian="composer",
            prepare="php $WORKLOADS/catalog.php 60 >composer.json", products="composer.lock",
            function="doUpdate"),
    Program("php-fpm", "/usr/sbin/php-fpm8.2 -F -R -p . -y fpm.conf",
            debian="php-fpm php-twig libfcgi-bin", prepare="cp $WORKLOADS/fpm/* .",
            load="sh load.sh", function="invoice", attaches=True),
    Program("rdoc", "rdoc --quiet --op out fileutils.rb set.rb", debian="ruby", prepare=RUBY_FILES,
            products="out/*.html", function="document", quick=True),
    Program("rdoc-yjit", "env RUBY_YJIT_ENABLE=1 rdoc --quiet --op out fileutils.rb set.rb",
            debian="ruby", conda="ruby=4.0", prepare=RUBY_FILES, products="out/*.html",
            function="document"),
    Program("puma", "puma --silent --workers 2 --threads 2:2 --bind tcp://127.0.0.1:$PORT "
            "$WORKLOADS/shop.ru", debian="puma", load=HTTP_LOAD, function="invoice",
            attaches=True),
    Program("zsh", "zsh -i -c 'zprof >peer.zprof; print $$#_comps'", debian="zsh",
            prepare="cp $WORKLOADS/zshrc .zshrc", function="compinit", slow_line=".zshrc",
            peer=ZPROF, quick=True),
    Program("configure", "./configure", debian="autoconf",
            prepare="cp $WORKLOADS/configure.ac .; autoheader; autoconf", products="config.h"),
    Program("make", "make -s -j2 -f $WORKLOADS/objects.mk", products="*.o"),
    Program("s7-lint", "$BUILD/examples/s7-host lint-itself.scm",
            prepare="cp $SOURCE/build/s7/*.scm $WORKLOADS/lint-itself.scm .", function="lint",
            warnings=[Expected("too many call paths")]),

    planted("gunicorn",
            "gunicorn --bind 127.0.0.1:$PORT --workers 2 --log-level warning pages:wsgi",
            "pages.py", "cp $WORKLOADS/shop.py .", debian="gunicorn python3-flask", load=HTTP_LOAD),
    planted("uvicorn", "uvicorn --host 127.0.0.1 --port $PORT --log-level warning pages:asgi",
            "pages.py", "cp $WORKLOADS/shop.py .", debian="uvicorn python3-flask", load=HTTP_LOAD),
    planted("fastapi", "uvicorn --host 127.0.0.1 --port $PORT --log-level warning orders:app",
            "orders.py", debian="uvicorn python3-fastapi python3-uvloop", load=HTTP_LOAD,
            options="--clock wall"),
    planted("mypy", "python3 check_types.py $WORKLOADS/http_load.py", "check_types.py",
            debian="mypy"),
    planted("pytest", "python3 -m pytest -q rounding_test.py", "rounding_test.py",
            debian="python3-pytest", varies=r" in [\d.]+s.*"),
    planted("numba", "python3 scale.py", "scale.py", conda="python=3.12 numba"),
    planted("tsc", "node transpile.js $WORKLOADS/routes.ts", "transpile.js", conda="nodejs=22",
            npm=TYPESCRIPT),
    planted("express", "node --import tsx invoices.ts $PORT", "invoices.ts",
            "ln -s $MODULES node_modules", conda="nodejs=22", npm="express@5.1.0 tsx@4.20.6",
            load=HTTP_LOAD, attaches=True),
    planted("httpserver", "java Invoices $PORT", "Invoices.java", "javac Invoices.java",
            debian="default-jdk-headless", load=HTTP_LOAD, warnings=[COARSE_LINES], attaches=True),
    planted("javac", "java Build", "Build.java",
            "javac Build.java; find $SOURCE/tests/java -name '*.java' | sort >sources",
            debian="default-jdk-headless"),
    planted("neovim", "nvim --headless --clean -n -c 'luafile settings.lua' -c qall!",
            "settings.lua", debian="neovim"),
    planted("pod2man", "perl manual.pl", "manual.pl", debian="perl"),
    planted("composer", "php upgrades.php", "upgrades.php", debian="composer"),
    planted("rdoc", "ruby manual.rb $SOURCE/README.md $SOURCE/docs/guide/report.md", "manual.rb",
            debian="ruby"),
    planted("maxima", "./release.bash maxima --very-quiet --batch $WORKLOADS/algebra.mac",
            "release.bash", debian="maxima"),

    unsupported("sbcl", "sbcl --script $WORKLOADS/trees.lisp", "sbcl", quick=True),
    unsupported("guile", "guile-3.0 --no-auto-compile $WORKLOADS/trees.scm", "guile-3.0"),
    unsupported("chez", "chezscheme --script $WORKLOADS/trees.ss", "chezscheme"),
    unsupported("racket", "racket $WORKLOADS/trees.rkt", "racket"),
    unsupported("erlang", "escript $WORKLOADS/trees.erl", "erlang-base"),
    unsupported("mono", "mono trees.exe", "mono-runtime mono-mcs",
                prepare="mcs -out:trees.exe $WORKLOADS/trees.cs"),
    unsupported("ocaml", "./trees", "ocaml-nox", is_native=True,
                prepare="cp $WORKLOADS/trees.ml .; ocamlopt -o trees trees.ml"),
    unsupported("r", "Rscript $WORKLOADS/trees.R", "r-base-core"),
    unsupported("tcl", "tclsh $WORKLOADS/trees.tcl", "tcl"),
    unsupported("ghc", "./trees +RTS -N2", "ghc", is_native=True,
                prepare="ghc -threaded -rtsopts -outputdir . -o trees $WORKLOADS/trees.hs"),
    unsupported("prolog", "swipl $WORKLOADS/trees.prolog", "swi-prolog-core"),
]
