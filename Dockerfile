# The official PostgreSQL image with idmint in it: docker build --build-arg PG=18 -t idmint .
ARG PG=18

FROM rust:1.95-slim-trixie AS rust

FROM postgres:${PG}-trixie AS build
COPY --from=rust /usr/local/cargo /usr/local/cargo
COPY --from=rust /usr/local/rustup /usr/local/rustup
ENV CARGO_HOME=/usr/local/cargo RUSTUP_HOME=/usr/local/rustup PATH=/usr/local/cargo/bin:$PATH
COPY --from=rust /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
WORKDIR /idmint
COPY . .
RUN DESTDIR=/files scripts/install pg_config

FROM postgres:${PG}-trixie
COPY --from=build /files/usr /usr
