# PG         the major version to use, or for `test` several: make test PG="14 18"
# PG_CONFIG  the server to build for, in `all`, `build`, `install`, `installcheck`, `uninstall`, `package` and `dist`
# TO         where `publish-images` sends them
# DESTDIR    a folder that stands for / in `install` and `uninstall`
PG_CONFIG ?= pg_config
export DESTDIR
XTASK = cargo run --quiet --locked --package xtask --

.PHONY: all build install installcheck uninstall clean run test test-all lint bench soak fuzz package portable test-asserts update-script
.PHONY: dist test-dist publish-images

# Builds, and installs no packages.
all:
	@scripts/build '$(PG_CONFIG)'

# The same, after installing the Debian packages that it needs.
build:
	@scripts/build --install-tools '$(PG_CONFIG)'

install:
	@scripts/install '$(PG_CONFIG)'

installcheck:
	@scripts/installcheck '$(PG_CONFIG)'

uninstall:
	@scripts/uninstall '$(PG_CONFIG)'

clean:
	rm -rf target dist sql/idmint--*.sql fuzz/corpus fuzz/artifacts pg_test/clients/node_modules

run:
	@scripts/with-postgres '$(PG)' scripts/tour

test:
	@scripts/test $(PG)

test-all:
	@scripts/test 14 15 16 17 18 19
	@scripts/with-postgres '' pg_test/packages/pgrx.sh

test-asserts:
	@ONLY='$(ONLY)' scripts/test asserts

lint:
	@scripts/lint $(PG)

bench:
	@scripts/bench '$(PG)' $(ONLY)

soak:
	@ONLY='$(ONLY)' scripts/soak '$(PG)'

fuzz:
	@scripts/fuzz

# For cargo-pgrx, which looks for the update scripts in the folder sql.
update-script:
	@$(XTASK) updates sql

portable:
	@$(XTASK) portable dist

package:
	@scripts/package '$(PG_CONFIG)'

dist:
	@PG='$(PG)' scripts/dist '$(PG_CONFIG)'

test-dist:
	@scripts/with-postgres '$(PG)' pg_test/packages/dist.sh

publish-images:
	@scripts/publish-images '$(TO)'
