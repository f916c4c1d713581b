name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  desktop:
    name: Desktop VS Code on ${{ matrix.os }}
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    env:
      GATEHOUSE_DESKTOP: "1"
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
          cache: npm
      - run: npm ci
      - if: runner.os == 'Linux'
        run: |
          sudo apt-get update && sudo apt-get install -y bubblewrap xvfb
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
          xvfb-run -a npm test
      - if: runner.os != 'Linux'
        run: npm test

  browser:
    name: Browser tests and real agents
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
          cache: npm
      - run: |
          sudo apt-get update && sudo apt-get install -y bubblewrap
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run
      - name: Package for the Marketplace, with the README's links pointing at this repository
        run: |
          npm pkg set repository="$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
          npx vsce package --no-dependencies --out gatehouse.vsix
      - uses: actions/upload-artifact@v4
        with:
          name: gatehouse
          path: gatehouse.vsix
