#!/usr/bin/env bash
# Installs idmint with cargo-pgrx. It needs Debian's server.
# shellcheck source=../pg_test/packages/lib.sh
source "$(dirname "$0")/lib.sh"

# cargo-pgrx takes no DESTDIR, so it gets the copy's own pg_config, and that needs the headers.
need_cargo_tool cargo-pgrx 0.19.4
cp -rs --parents "$("$pg_config" --includedir)" "$root"
export PGRX_HOME=$work/pgrx PGRX_BUILD_FLAGS=--ignore-rust-version
quietly make update-script
quietly cargo pgrx init "--pg$major" "$IDMINT_BINDIR/pg_config"
quietly cargo pgrx install --pg-config "$IDMINT_BINDIR/pg_config"
# Its script must have what ours has.
cargo test --quiet --locked --package pg_test --test suite the_extension_s_schema_holds_only
check "cargo pgrx install"
