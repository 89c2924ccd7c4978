# One server on a private socket, for a script that runs under with-postgres.
# shellcheck shell=bash

# Nothing in the environment may point these programs at another server.
unset "${!PG@}" RUST_BACKTRACE
PGHOST=$(mktemp -d /tmp/idmint-XXXXXX)
export PGHOST PGUSER=postgres
owner=()
if ((EUID == 0)); then
    chown nobody "$PGHOST"
    owner=(setpriv --reuid nobody --regid "$(id -g nobody)" --clear-groups)
fi

server() { (cd "$PGHOST" && "${owner[@]}" "$IDMINT_BINDIR/$1" -D data "${@:2}" >/dev/null); }
psql() { "$IDMINT_BINDIR/psql" -X "$@"; }

remove_server() {
    [[ ! -e $PGHOST/data/postmaster.pid ]] || server pg_ctl stop -m immediate
    rm -rf "$PGHOST"
}
trap remove_server EXIT

server initdb -U postgres -A trust -E UTF8 --no-locale --no-sync
server pg_ctl start -l log -o "-c listen_addresses= -c fsync=off -k $PGHOST"
