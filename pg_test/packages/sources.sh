#!/usr/bin/env bash
# Installs idmint from this checkout, and plays the tour.
# shellcheck source=../pg_test/packages/lib.sh
source "$(dirname "$0")/lib.sh"

if ! PATH=/usr/bin:/bin have cargo; then
    [[ $(PATH=/usr/bin:/bin make all PG_CONFIG="$pg_config" 2>&1) == *"missing: Rust"* ]] || die "make all did not ask for Rust"
fi

PROFILE=dev quietly make install PG_CONFIG="$pg_config" DESTDIR="$root"
# The tour's last query counts the rows that it has inserted.
[[ $(scripts/tour </dev/null | tail -n 3) == *" 3"* ]] || die "the tour failed"
check "make install"
