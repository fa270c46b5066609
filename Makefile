# A short way to the CMake build. `make` only builds; the other targets first install what they need.
JOBS ?= $(shell nproc)
MAKEFLAGS += --no-print-directory

# $(call build,DIRECTORY,CMAKE OPTIONS)
build = cmake -S . -B $(1) $(2) $(OPTIONS) --log-level=WARNING && cmake --build $(1) --parallel $(JOBS)

.PHONY: all setup demo test test-aarch64 field soak bench lint install deb dist test-dist clean

all:
	@$(call build,build)

setup:
	@scripts/install-packages build

demo:
	@scripts/install-packages build demo
	@$(call build,build)
	build/seam record -- lua5.4 examples/report.lua
	build/seam view -o profile.html
	@echo "To explore the profile, open file://$(CURDIR)/profile.html"

# Many tests wait for their programs, so three keep two cores busy.
# STRICT=1 fails on a skip that tests/expected-skips.txt does not list.
test:
	@scripts/install-packages build demo test
	@viewer/install all
	@scripts/get-sources s7 lua5.1 lua5.2 lua5.3 lua5.4 luajit
	@scripts/get-sources s7-11
	@$(call build,build)
	@$(call build,build/test,-DSEAM_TESTS=ON -DSEAM_SANITIZE=ON)
	@rm -rf build/test/results && mkdir build/test/results
	@cd build/test && ctest --output-on-failure --parallel 3 --output-junit results/ctest.xml; \
		status=$$?; python3 ../../tests/skips.py results $(if $(STRICT),--strict) && exit $$status

test-aarch64:
	@scripts/install-packages build aarch64
	@$(call build,build)
	scripts/test-aarch64 build

# PROGRAMS picks some by name, or is "quick".
field:
	@scripts/install-packages build
	@scripts/get-sources s7
	@$(call build,build)
	$(CC) -O2 -D_GNU_SOURCE -o build/without_perf tests/programs/without_perf.c
	python3 -B tests/field/run.py build $(PROGRAMS)

MINUTES ?= 20
soak:
	@scripts/install-packages build demo test
	@scripts/get-sources s7
	@$(call build,build)
	python3 tests/soak/run.py build --minutes $(MINUTES)

bench:
	@scripts/install-packages build demo bench
	@viewer/install all
	@scripts/get-sources s7
	@$(call build,build/bench,-DSEAM_BENCH=ON)
	scripts/with-tools bench python3 bench/run.py build/bench $(SUBJECTS)

# Of all targets, only these three have headers that the build generates.
lint:
	@scripts/install-packages build demo test lint
	@viewer/install all
	@$(call build,build/lint,-DSEAM_TESTS=ON -DSEAM_BENCH=ON -DSEAM_WERROR=ON -DSEAM_S7=none \
		-DCMAKE_BUILD_TYPE=None) --target seam_formats_pprof seam_formats_store seam_upload
	scripts/lint build/lint

install: all
	cmake --install build $(if $(PREFIX),--prefix "$(PREFIX)")

deb:
	@scripts/install-packages build deb
	@$(call build,build/deb,-DCMAKE_INSTALL_PREFIX=/usr)
	cd build/deb && cpack

dist:
	@scripts/install-packages build dist
	scripts/dist/prepare build/dist
	@$(call build,build/dist,--no-warn-unused-cli --toolchain cmake/dist/toolchain.cmake)
	scripts/dist/pack build/dist

# Needs root. RELEASES picks some of Debian's by their code names.
test-dist: dist
	@scripts/install-packages package:debootstrap
	scripts/dist/test build/dist/seam-*-linux-*.tar.gz $(RELEASES)

clean:
	rm -rf build
