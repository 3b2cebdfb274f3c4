name: CI
on:
  push:
  pull_request:
  schedule:
    - cron: "0 3 * * 1"
permissions:
  contents: read
jobs:
  ci:
    runs-on: ubuntu-latest
    container:
      image: debian:12
      # The sanitizers turn address randomisation off for themselves.
      options: --init --security-opt seccomp=unconfined
    timeout-minutes: 90
    defaults:
      run:
        shell: bash -leo pipefail {0}
    steps:
      - uses: actions/checkout@v4
      - run: apt-get update && apt-get install -y bzip2 ca-certificates curl libc6-dev
      # Debian 12 has older versions of these tools.
      - uses: mamba-org/setup-micromamba@v2
        with:
          environment-name: tools
          create-args: gxx_impl_linux-64=16 cmake=4.4 python=3.15 openjdk=25
      - uses: stCarolas/setup-maven@v5
        with:
          maven-version: 3.10.3
      - name: Make GCC 16 use Debian's headers and libraries
        run: |
          printf '#!/bin/sh\nexec %s --sysroot=/ "$@"\n' "$(command -v x86_64-conda-linux-gnu-g++)" >/usr/local/bin/g++
          chmod +x /usr/local/bin/g++
          echo CXX=/usr/local/bin/g++ >>"$GITHUB_ENV"
      - run: .ci/run
      - run: ./dev test --all
        if: github.event_name == 'schedule'
