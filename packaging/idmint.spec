# scripts/dist defines pgmajor, idmint_version, and tarball: the folder of the unpacked tarball.

# The library is stripped already.
%global __os_install_post %{nil}
%global _build_id_links none
%global _binary_payload w9.gzdio
%global pghome /usr/pgsql-%{pgmajor}

Name:     idmint_%{pgmajor}
Version:  %{idmint_version}
Release:  1
Summary:  Time-ordered IDs for PostgreSQL %{pgmajor}
License:  MIT
Requires: postgresql%{pgmajor}-server

%description
Snowflake, Sonyflake, UUID, ULID, TypeID and ObjectId generators as column
defaults, which stay unique through crashes, clock steps and failover, and
functions that read their time and node back out.

%install
cd %{tarball}
install -D -m 755 -t %{buildroot}%{pghome}/lib lib/*
install -D -m 644 -t %{buildroot}%{pghome}/share/extension extension/*
install -D -m 644 -t %{buildroot}/usr/share/%{name} idmint-*.sql
install -D -m 644 -t %{buildroot}/usr/share/licenses/%{name} LICENSE NOTICES
install -D -m 644 -t %{buildroot}/usr/share/doc/%{name} README.md CHANGELOG.md

%files
%{pghome}/lib/idmint.so
%{pghome}/share/extension/idmint*
/usr/share/%{name}
%license /usr/share/licenses/%{name}
%doc /usr/share/doc/%{name}
