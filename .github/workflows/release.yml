name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    name: PostgreSQL ${{ matrix.pg }} on ${{ matrix.os }}
    runs-on: ${{ matrix.os }}
    container: rust:1.95-bookworm
    timeout-minutes: 45
    strategy:
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm]
        pg: [14, 15, 16, 17, 18, 19]
    env:
      MAINTAINER: ${{ vars.MAINTAINER }}
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - name: The tag names this version
        run: grep -qx "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - run: make dist PG=${{ matrix.pg }}
      - run: make test-dist PG=${{ matrix.pg }}
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.pg }}-${{ matrix.os }}
          path: dist

  publish:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    permissions:
      contents: write
      packages: write
    env:
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          path: built
      # Each job has written the zip and the SQL files, and one copy is kept.
      - name: Gather the files
        run: |
          mkdir dist
          for job in built/*; do cp "$job"/*idmint* dist; done
          cd dist && sha256sum -- *idmint* >SHA256SUMS
      - run: buildah login --username "$GITHUB_ACTOR" --password-stdin ghcr.io <<<"$GH_TOKEN"
      - run: make publish-images TO="docker://ghcr.io/${GITHUB_REPOSITORY,,}"
      - run: gh release create "$GITHUB_REF_NAME" dist/* --verify-tag --title "idmint ${GITHUB_REF_NAME#v}" --notes "See CHANGELOG.md before you update."
