# What the scripts share: building, and installing what is missing.
# shellcheck shell=bash

set -euo pipefail
shopt -s inherit_errexit 2>/dev/null || : # macOS has an older bash
umask 022
cd "$(dirname "${BASH_SOURCE[0]}")/.."

VERSION=$(sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
TARGET=${CARGO_TARGET_DIR:-$PWD/target}
export VERSION TARGET

# Root's servers run as `nobody`, who cannot read root's home.
if ((EUID == 0)); then CACHE=/var/cache/idmint; else CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/idmint; fi

say() { echo "idmint: $*" >&2; }
die() { say "$@" && exit 1; }
have() { command -v "$1" >/dev/null; }
as_root() { if ((EUID == 0)); then "$@"; else sudo "$@"; fi; }

# Runs a command that changes folder $1, through sudo if it has to.
as_writer() {
    local dir=$1
    shift
    while [[ ! -e $dir ]]; do dir=$(dirname "$dir"); done
    if [[ -w $dir ]]; then "$@"; else as_root "$@"; fi
}

# Installs those of the given Debian packages that are missing.
need_packages() {
    local package missing=()
    for package; do
        [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    have apt-get || die "please install what Debian calls: ${missing[*]}"
    say "installing ${missing[*]}"
    as_root apt-get update -qq >&2
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# Installs version $2 of the program $1 from crates.io, unless the PATH has it.
need_cargo_tool() {
    [[ $("$1" --version 2>/dev/null) != *" $2" ]] || return 0
    PATH=$CACHE/$1-$2/bin:$PATH
    [[ ! -x $CACHE/$1-$2/bin/$1 ]] || return 0
    say "installing $1 $2 into $CACHE, which takes some minutes"
    need_packages pkg-config libssl-dev
    CARGO_PROFILE_DEV_DEBUG=false cargo install --quiet --locked --ignore-rust-version --debug --root "$CACHE/$1-$2" "$1@$2"
}

# Installs the drivers and the linters that come from npm and PyPI.
need_clients() {
    if [[ $(node --version 2>/dev/null) < v20.19 ]]; then
        local prefix
        prefix=$(conda_prefix nodejs=22)
        PATH=$prefix/bin:$PATH
    fi
    need_packages python3-venv
    if [[ ! pg_test/clients/node_modules -nt pg_test/clients/package-lock.json ]]; then
        say "installing Node.js packages into pg_test/clients"
        (cd pg_test/clients && npm ci --silent --no-audit --no-fund)
    fi
    if ! cmp -s pg_test/clients/requirements.txt "$TARGET/venv/requirements.txt"; then
        say "installing Python packages into $TARGET/venv"
        /usr/bin/python3 -m venv "$TARGET/venv"
        "$TARGET/venv/bin/pip" install --quiet -r pg_test/clients/requirements.txt
        cp pg_test/clients/requirements.txt "$TARGET/venv"
    fi
}

# The major version of the server that pg_config $1 describes.
major_of() {
    have "$1" || die "cannot run $1: set PG_CONFIG to the pg_config of your server"
    "$1" --version | sed 's/^PostgreSQL \([0-9]*\).*/\1/'
}

# The folder that holds the built files for that server. PROFILE=dev makes a build for tests, and
# GLIBC=2.28 one that needs no newer C library.
built_for() {
    local major
    major=$(major_of "$1")
    echo "$TARGET/pg$major${PROFILE:+-$PROFILE}${GLIBC:+-glibc$GLIBC}"
}

# A checksum of all that goes into a build for that server.
sources_for() {
    {
        "$1" --version --includedir-server
        find Cargo.* build.rs idmint.control ids src sql xtask -type f ! -name "idmint--*.sql" | LC_ALL=C sort | xargs cat
    } | cksum
}

# Installs what a build for that server needs, where Debian's package manager can.
need_build_tools() {
    local major
    major=$(major_of "$1")
    have dpkg-query || return 0
    need_packages gcc libc6-dev clang libclang-dev pkg-config
    [[ -e $("$1" --includedir-server)/postgres.h ]] || need_packages "postgresql-server-dev-$major"
    # The server's headers include these libraries' own, and its package does not always bring them.
    [[ $("$1" --includedir) != /usr/include* ]] || need_packages libicu-dev libssl-dev libkrb5-dev
}

# Stops, and names all that is missing, unless the extension can be built for that server.
check_build_tools() {
    local major headers missing=()
    major=$(major_of "$1")
    headers=$("$1" --includedir-server)
    [[ $major =~ ^1[4-9]$ ]] || die "idmint runs on PostgreSQL 14 to 19, not on $major"
    have cargo || missing+=("Rust $(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml), with cargo;")
    have cc || missing+=("a C compiler (Debian: gcc);")
    have clang || missing+=("clang and its library (Debian: clang, libclang-dev);")
    if [[ ! -e $headers/postgres.h ]]; then
        missing+=("the server's headers (Debian: postgresql-server-dev-$major);")
    elif ! grep -q GUC_ALLOW_IN_PARALLEL "$headers/utils/guc.h"; then
        missing+=("a newer minor release than $("$1" --version): 14.14, 15.9, 16.5, 17.1 or later;")
    elif have cc && ! cc -E -I "$headers" -I "$("$1" --includedir)" -I .cargo/include -include postgres.h "$headers/utils/pg_locale.h" &>/dev/null; then
        missing+=("headers that the server's own include (Debian: libicu-dev);")
    fi
    ((${#missing[@]} == 0)) || die "missing: ${missing[*]} make build installs Debian's packages"
}

# Runs cargo's command $2 for that server. pgrx asks for Rust 1.96, but needs nothing that 1.95 lacks.
cargo_for() {
    local major
    major=$(major_of "$1")
    PGRX_PG_CONFIG_PATH=$("$1" --bindir)/pg_config \
        cargo "$2" --locked --ignore-rust-version --no-default-features --features "pg$major" "${@:3}"
}

# The newest version of the C library that the library $1 needs.
glibc_of() { objdump -T "$1" | sed -n 's/.*GLIBC_\([0-9.]*\).*/\1/p' | sort -V | tail -n 1; }

# Assembles SQL files: see xtask/src/main.rs.
xtask() { cargo run --quiet --locked --package xtask -- "$@"; }

# shellcheck source=servers.sh
source scripts/servers.sh
