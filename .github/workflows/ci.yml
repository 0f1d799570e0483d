name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
          # The tests build release 0.1.0 from the history, and open the state that it writes.
          fetch-depth: 0
      # The tests make user namespaces of their own, from programs that no AppArmor profile names.
      # This machine is thrown away afterwards.
      - run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      # Debian 12 has the oldest libraries that we support, and the clang-format that we format with.
      - run: >
          docker run --rm --init --privileged --volume "$PWD:/checkout:ro" node:20-bookworm
          sh -c 'cp -R /checkout /src && /src/.ci/run'
