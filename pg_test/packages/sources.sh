#!/usr/bin/env bash
# Installs idmint from its sources, in the ways that the manual names beside the zip's. It needs Debian's server.
# shellcheck source=../pg_test/packages/lib.sh
source "$(dirname "$0")/lib.sh"

if ! PATH=/usr/bin:/bin have cargo; then
    [[ $(PATH=/usr/bin:/bin make all PG_CONFIG="$pg_config" 2>&1) == *"missing: Rust"* ]] || die "make all did not ask for Rust"
fi

PROFILE=dev quietly make install PG_CONFIG="$pg_config" DESTDIR="$root"
# The tour's last query counts the rows that it has inserted.
[[ $(scripts/tour </dev/null | tail -n 3) == *" 3"* ]] || die "the tour failed"
check "make install"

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
