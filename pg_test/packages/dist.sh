#!/usr/bin/env bash
# Unpacks or installs each file that `make dist` has written, and makes an ID with it.
# shellcheck source=../pg_test/packages/lib.sh
source "$(dirname "$0")/lib.sh"

platform=pg$major-linux-$(uname -m)
need_packages lintian rpm umoci unzip

# Each crate must have the terms of a licence under its name, and not only the licence's name.
check_notices() {
    awk '/^==== / { if (name && !whole) exit 1; name = $2; whole = 0 }
         /Permission is (hereby )?granted|TERMS AND CONDITIONS|Redistribution and use/ { whole = 1 }
         name == "pgrx" { has_pgrx = 1 }
         END { if (!whole || !has_pgrx) exit 1 }' "$1" || die "$1 lacks the text of a licence"
}

(cd dist && sha256sum --check --quiet SHA256SUMS)
[[ $(find dist -type f | wc -l) == $(($(wc -l <dist/SHA256SUMS) + 1)) ]] || die "SHA256SUMS lacks a file"

tar -xzf "dist/idmint-$VERSION-$platform.tar.gz" -C "$work" --strip-components=1
check_notices "$work/NOTICES"
[[ $(printf '%s\n' 2.28 "$(glibc_of "$work/lib/idmint.so")" | sort -V | tail -n 1) == 2.28 ]] || die "the library needs a glibc newer than 2.28"
[[ $(objdump -p "$work/lib/idmint.so") != *PATH* ]] || die "the library names a folder of the machine that built it"
adopt "$work/lib" "$work/extension"
quietly make installcheck PG_CONFIG="$pg_config"
check "the tarball"

# Each package gets a package database of its own, which knows nothing of the server that it depends on.
deb=dist/postgresql-$major-idmint_$VERSION-1_$(dpkg --print-architecture).deb
lintian --allow-root --display-level '>=error' "$deb"
mkdir -p "$work/deb/var/lib/dpkg"
PATH=$PATH:/usr/sbin:/sbin quietly dpkg --root="$work/deb" --log=/dev/null --force-depends --force-not-root --install "$deb"
check_notices <(gunzip <"$work/deb/usr/share/doc/postgresql-$major-idmint/NOTICES.gz")
adopt "$work/deb/usr/lib/postgresql/$major/lib" "$work/deb/usr/share/postgresql/$major/extension"
check "the Debian package"

rpm=dist/idmint_$major-$VERSION-1.$(uname -m).rpm
quietly rpm --dbpath "$work/rpm-db" --install --nodeps --badreloc --relocate "/usr=$work/rpm" "$rpm"
[[ $(rpm --dbpath "$work/rpm-db" --query --requires "idmint_$major") == *"postgresql$major-server"* ]] || die "the RPM needs no server"
check_notices "$work/rpm/share/licenses/idmint_$major/NOTICES"
adopt "$work/rpm/pgsql-$major/lib" "$work/rpm/pgsql-$major/share/extension"
check "the RPM"

if ((major >= 18)); then
    mkdir "$work/oci"
    tar -xf "dist/idmint-$VERSION-$platform.oci.tar" -C "$work/oci"
    umoci raw unpack --rootless --image "$work/oci:$VERSION-pg$major" "$work/image"
    check_notices "$work/image/licenses/NOTICES"
    check "the image" -c "SET extension_control_path = '\$system:$work/image/share'" -c "SET dynamic_library_path = '\$libdir:$work/image/lib'"

    quietly make publish-images TO="oci:$work/published"
    layer=$(find "$work/oci/blobs" -type f -size +100k -printf '%P')
    cmp "$work/oci/blobs/$layer" "$work/published/blobs/$layer"
    echo "test make publish-images ... ok"
fi

[[ $(try -f dist/idmint-portable.sql) == tea* ]] || die "the SQL-only edition fails"
psql -q -v ON_ERROR_STOP=1 -d tried -c 'DROP TABLE orders' -f dist/idmint-uninstall.sql
# Without pg_tle, only the script that it would run can be tried.
# shellcheck disable=SC2016 # These are SQL's quotes.
sed '1,/\$tle\$$/d; /^\$tle\$;/,$d' dist/idmint-tle.sql >"$work/tle.sql"
[[ $(try -f "$work/tle.sql") == tea* ]] || die "the script for pg_tle fails"
echo "test the SQL-only files on PostgreSQL $major ... ok"

# It shares this checkout's builds of the dependencies, and as for root under sudo, `make install` has no cargo.
unzip -q "dist/idmint-$VERSION.zip" -d "$work"
sources=(env CARGO_TARGET_DIR="$TARGET" PROFILE=dev make -C "$work/idmint-$VERSION" PG_CONFIG="$pg_config" DESTDIR="$root")
[[ $(python3 -m json.tool "$work/idmint-$VERSION/META.json") == *$'\n    "version": "'$VERSION\"* ]] || die "META.json is not of version $VERSION"
quietly "${sources[@]}" all
touch build.rs src/lib.rs ids/src/lib.rs xtask/src/{lib,main}.rs # or cargo would take that build for this checkout's
PATH=/usr/bin:/bin quietly "${sources[@]}" install
check "the zip for PGXN"
