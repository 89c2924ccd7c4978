# What the tests of packages share. They run under scripts/with-postgres, and install into its private copy.
# shellcheck shell=bash
# shellcheck source=lib.sh
source "$(dirname "$0")/../../scripts/lib.sh"
# shellcheck source=throwaway.sh
source scripts/throwaway.sh

pg_config=$IDMINT_PG_CONFIG
major=$(major_of "$pg_config")
root=${IDMINT_BINDIR%"$("$pg_config" --bindir)"}
libraries=$root$("$pg_config" --pkglibdir)
extensions=$root$("$pg_config" --sharedir)/extension
work=$PGHOST/work
mkdir "$work"

quietly() { "$@" &>"$work/log" || die "$(cat "$work/log")"; }

# Runs psql with these options in a new database, and then try.sql.
try() {
    psql -q -c 'SET client_min_messages = warning' -c 'DROP DATABASE IF EXISTS tried' -c 'CREATE DATABASE tried'
    psql -Atq -v ON_ERROR_STOP=1 -d tried "$@" -f pg_test/packages/try.sql
}

uninstall() {
    quietly make uninstall PG_CONFIG="$pg_config" DESTDIR="$root"
    [[ -z $(find "$libraries" "$extensions" -name 'idmint[.-]*') ]] || die "make uninstall left files behind"
    ! try -c 'CREATE EXTENSION idmint' &>/dev/null || die "the extension works without its files"
}

# Tries the extension that $1 has installed, with further options for psql, and removes it.
check() {
    [[ $(try "${@:2}" -c 'CREATE EXTENSION idmint') == tea*"Index Cond"* ]] || die "the extension fails after $1"
    echo "test $1 on PostgreSQL $major ... ok"
    uninstall
}

# Gives the server the library in folder $1, and the extension's files in folder $2.
adopt() {
    install -m 644 "$1/idmint.so" "$libraries"
    install -m 644 "$2"/idmint* "$extensions"
}

uninstall
