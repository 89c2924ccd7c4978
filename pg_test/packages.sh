#!/usr/bin/env bash
# Installs idmint in every way that the docs name, and plays the tour on each.
# Run it under scripts/with-postgres, with Debian's server: it installs into that private copy.
# shellcheck source=lib.sh
source "$(dirname "$0")/../scripts/lib.sh"

pg_config=$IDMINT_PG_CONFIG
major=$(major_of "$pg_config")
root=${IDMINT_BINDIR%"$("$pg_config" --bindir)"}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

uninstall() {
    make --silent uninstall PG_CONFIG="$pg_config" DESTDIR="$root"
    [[ -z $(find "$root"/usr/{lib,share}/postgresql -name 'idmint[.-]*' -type f) ]] || die "make uninstall left files behind"
}

# The tour's last query counts the rows that it has inserted.
check() {
    [[ $(scripts/tour </dev/null | tail -n 3) == *" 3"* ]] || die "the tour failed after $1"
    echo "test $1 ... ok"
    uninstall
}

uninstall
! scripts/tour </dev/null &>/dev/null || die "the tour ran without the extension"
make --silent package PG_CONFIG="$pg_config"
need_packages lintian
lintian --allow-root --display-level '>=error' "dist/postgresql-$major-idmint_$VERSION"-1_*.deb

# A package database of its own, which knows nothing of the server that the package depends on.
mkdir -p "$root/var/lib/dpkg"
PATH=$PATH:/usr/sbin:/sbin dpkg --root="$root" --log=/dev/null --force-depends --force-not-root \
    --install "dist/postgresql-$major-idmint_$VERSION"-1_*.deb &>"$work/log" || die "$(cat "$work/log")"
check "the Debian package"

tar -xzf "dist/idmint-$VERSION-pg$major"-*.tar.gz -C "$work" --strip-components=1
install -m 644 "$work"/lib/* "$("$IDMINT_BINDIR/pg_config" --pkglibdir)"
install -m 644 "$work"/extension/* "$("$IDMINT_BINDIR/pg_config" --sharedir)/extension"
grep -q '^==== uuid ' "$work/NOTICES" || die "the tarball lacks the notices of its crates"
[[ -s $work/idmint-portable.sql && -s $work/idmint-tle.sql ]] || die "the tarball lacks the SQL-only edition"
check "the tarball"

# As for root under sudo, there is no cargo.
without_cargo=(env PATH=/usr/bin:/bin make --silent PG_CONFIG="$pg_config" DESTDIR="$root")
if ! PATH=/usr/bin:/bin have cargo; then
    [[ $("${without_cargo[@]}" all 2>&1) == *"missing: Rust"* ]] || die "make all did not ask for Rust"
fi
make --silent all PG_CONFIG="$pg_config"
"${without_cargo[@]}" install
check "make install after make all"

if git rev-parse --verify --quiet HEAD &>/dev/null; then
    git clone --quiet "file://$PWD" "$work/clone"
    rm "$TARGET/pg$major-dev/sources"
    CARGO_TARGET_DIR=$TARGET PROFILE=dev make --silent -C "$work/clone" install PG_CONFIG="$pg_config" DESTDIR="$root"
    touch build.rs src/lib.rs ids/src/lib.rs # or cargo would take the clone's build for this checkout's
    make --silent -C "$work/clone" clean
    [[ -z $(git -C "$work/clone" status --porcelain --ignored) ]] || die "make clean left files behind"
    check "make install in a clone"
else
    echo "test make install in a clone ... ignored, skipped: this is no git repository"
fi

# cargo-pgrx takes no DESTDIR, so it gets the copy's own pg_config, and that needs the headers.
need_cargo_tool cargo-pgrx 0.19.4
cp -rs --parents "$("$pg_config" --includedir)" "$root"
export PGRX_HOME=$work/pgrx PGRX_BUILD_FLAGS=--ignore-rust-version
make --silent update-script
{
    cargo pgrx init "--pg$major" "$IDMINT_BINDIR/pg_config" &&
        cargo pgrx install --pg-config "$IDMINT_BINDIR/pg_config"
} &>"$work/log" || die "$(cat "$work/log")"
# Its script must have what ours has.
cargo test --quiet --locked --package pg_test --test suite the_extension_s_schema_holds_only
check "cargo pgrx install"

[[ $(python3 -c 'import json; print(json.load(open("META.json"))["version"])') == "$VERSION" ]] ||
    die "META.json is not of version $VERSION"
