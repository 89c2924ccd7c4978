# Getting the servers and frameworks to test with, where the system has none. lib.sh loads this.
# shellcheck shell=bash

# The major version of PostgreSQL that this system's package manager offers.
system_version() {
    apt-cache show postgresql >/dev/null 2>&1 || as_root apt-get update -qq >&2
    apt-cache depends postgresql | sed -n 's/.*Depends: postgresql-\([0-9]*\)$/\1/p' | head -n 1
}

# Installs a package of conda-forge's into a folder of its own, and prints that folder.
conda_prefix() {
    local prefix=$CACHE/${1/=/-}
    if [[ ! -e $prefix/.complete ]]; then
        have micromamba || die "$1 comes from conda-forge: please install micromamba"
        say "installing $1 from conda-forge into $prefix"
        rm -rf "$prefix"
        micromamba create --quiet --yes --prefix "$prefix" --override-channels -c conda-forge "$1" >&2
        touch "$prefix/.complete"
    fi
    echo "$prefix"
}

# Installs Debian's server without the cluster that its package would create and start.
need_debian_server() {
    local setting=/etc/postgresql-common/createcluster.d/idmint.conf
    [[ ! -x /usr/lib/postgresql/$1/bin/postgres ]] || return 0
    need_packages postgresql-common
    echo 'create_main_cluster = false' | as_root install -D -m 644 /dev/stdin "$setting"
    (
        trap 'as_root rm -f "$setting"' EXIT
        need_packages "postgresql-$1"
    )
}

# Runs apt-get in folder $1, with the sources in its file sources.list. It changes nothing outside that folder.
private_apt() (
    cd "$1" || exit
    mkdir -p lists/partial archives/partial
    touch status
    apt-get -qq -o Dir::State="$1" -o Dir::State::status="$1/status" -o Dir::Cache="$1" -o Dir::Etc::SourceParts=- \
        -o Dir::Etc::SourceList="$1/sources.list" -o APT::Sandbox::User="$(id -un)" -o Debug::NoLocking=true "${@:2}" >&2
)

# The address of the mirror that this system gets Debian from.
debian_mirror() {
    # shellcheck disable=SC2016 # apt-get fills this in.
    apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sort -u | head -n 1 | grep . || die "this needs Debian"
}

# Unpacks a server that only Debian's development suites have, with their C library, and prints its pg_config.
unreleased_server() {
    local root=$CACHE/postgresql-$1 mirror package loader
    local bin=$root/usr/lib/postgresql/$1/bin
    if [[ ! -e $root/.complete ]]; then
        say "unpacking PostgreSQL $1 from Debian's development suites into $root"
        need_packages patchelf debian-archive-keyring
        mirror=$(debian_mirror)
        rm -rf "$root"
        mkdir -p "$root/apt"
        printf "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror %s main\n" sid experimental \
            >"$root/apt/sources.list"
        printf 'Package: postgresql-*%s libpq5\nPin: release a=experimental\nPin-Priority: 500\n' "$1" >"$root/apt/pins"
        private_apt "$root/apt" update
        private_apt "$root/apt" -o Dir::Etc::Preferences="$root/apt/pins" install --download-only --no-install-recommends "postgresql-$1"
        private_apt "$root/apt" download "postgresql-server-dev-$1"
        for package in "$root"/apt/{,archives/}*.deb; do dpkg-deb --extract "$package" "$root"; done
        rm -rf "$root/apt"
        loader=$(find "$root/usr/lib" -name 'ld-linux*.so.*' -type f)
        for package in "$bin"/* "$bin"/../lib/pgxs/src/test/regress/pg_regress; do
            [[ $(head -c 2 "$package") == '#!' ]] ||
                patchelf --set-interpreter "$loader" --force-rpath --set-rpath "$(dirname "$loader")" "$package"
        done
        touch "$root/.complete"
    fi
    echo "$bin/pg_config"
}

# Unpacks Rails 7.2 from Debian 13 into target/rails. The Rails of Debian 12 has no generated columns, but brings what it needs.
need_rails() {
    local root=$TARGET/rails mirror package
    grep -qx ID=debian /etc/os-release || return 0
    need_packages ruby-activerecord ruby-railties ruby-connection-pool ruby-pg debian-archive-keyring
    [[ ! -e $root/.complete ]] || return 0
    say "unpacking Rails into $root"
    mirror=$(debian_mirror)
    rm -rf "$root"
    mkdir -p "$root"
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror trixie main" >"$root/sources.list"
    private_apt "$root" update
    private_apt "$root" download ruby-{activerecord,activemodel,activesupport,actionpack,actionview,railties,rack-session,rack,rails-html-sanitizer,useragent}
    for package in "$root"/*.deb; do dpkg-deb --extract "$package" "$root"; done
    touch "$root/.complete"
}

# Builds the system's major version with assertions, from Debian's source, and prints its pg_config.
asserting_server() {
    local major root mirror
    major=$(system_version)
    root=$CACHE/postgresql-$major-asserts
    if [[ ! -e $root/.complete ]]; then
        say "building PostgreSQL $major with assertions in $root, which takes some minutes"
        need_packages gcc libc6-dev make bison flex bzip2 liblz4-dev libicu-dev pkg-config zlib1g-dev uuid-dev libssl-dev
        mirror=$(debian_mirror)
        rm -rf "$root"
        mkdir -p "$root/source"
        echo "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror" \
            "$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release) main" >"$root/source/sources.list"
        private_apt "$root/source" update
        private_apt "$root/source" source --download-only "postgresql-$major"
        (
            cd "$root/source"
            tar -xf ./*.orig.tar.* --strip-components=1
            ./configure --prefix="$root" --enable-cassert --with-icu --with-lz4 --with-uuid=e2fs --with-openssl --without-readline CFLAGS=-Og
            MAKEFLAGS='' MAKELEVEL=0 make -j "$(nproc)" install-world-bin
        ) >"$root/build.log" 2>&1 || die "the build failed: see $root/build.log"
        rm -rf "$root/source"
        touch "$root/.complete"
    fi
    echo "$root/bin/pg_config"
}

# Prints the pg_config of major version $1, of the system's, or of `asserts`, installing it if need be.
pg_config_of() {
    local major=${1:-$(system_version)}
    [[ $major =~ ^(1[4-9]|asserts)$ ]] || die "idmint runs on PostgreSQL 14 to 19, not on '$major'"
    if [[ $major == asserts ]]; then
        asserting_server
    elif [[ -x /usr/lib/postgresql/$major/bin/postgres || $major == "$(system_version)" ]]; then
        need_debian_server "$major"
        need_packages "postgresql-server-dev-$major"
        echo "/usr/lib/postgresql/$major/bin/pg_config"
    elif ((major == 19)); then
        unreleased_server "$major"
    else
        local prefix
        prefix=$(conda_prefix "postgresql=$major")
        echo "$prefix/bin/pg_config"
    fi
}
