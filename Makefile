# PG         the major version to use, or for `test` several: make test PG="14 18"
# PG_CONFIG  the server to build for, in `install`, `uninstall` and `package`
# DESTDIR    a folder that stands for / in `install` and `uninstall`
PG_CONFIG ?= pg_config
export DESTDIR

.PHONY: build install uninstall run test test-all lint bench soak fuzz package

build:
	@scripts/build '$(PG_CONFIG)'

install:
	@scripts/install '$(PG_CONFIG)'

uninstall:
	@scripts/uninstall '$(PG_CONFIG)'

run:
	@scripts/with-postgres '$(PG)' scripts/tour

test:
	@scripts/test $(PG)

test-all:
	@scripts/test 14 15 16 17 18

lint:
	@scripts/lint $(PG)

bench:
	@scripts/with-postgres '$(PG)' cargo run --quiet --locked --package bench -- $(ONLY)

soak:
	@scripts/soak '$(PG)'

fuzz:
	@scripts/fuzz

package:
	@scripts/package '$(PG_CONFIG)'
