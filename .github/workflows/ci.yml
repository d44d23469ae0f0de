name: Test and bundle

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  lint:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - run: python packaging/run.py lint

  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
        python: ["3.11", "3.13"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ matrix.python }}
      - run: python packaging/run.py test

  bundle:
    if: github.ref_type == 'tag' || github.event_name == 'workflow_dispatch'
    needs: [lint, test]
    strategy:
      fail-fast: false
      matrix:
        include:
          # A Linux bundle needs a C library as new as the one it was built with, so build in an old system.
          - os: ubuntu-latest
            container: ubuntu:22.04
          - os: windows-latest
          - os: macos-latest
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    timeout-minutes: 40
    steps:
      - name: Prepare the container
        if: runner.os == 'Linux'
        # Without a tools folder of its own, setup-python takes the host's Python, which needs a newer glibc.
        run: |
          apt-get update -q
          apt-get install -qy --no-install-recommends ca-certificates libexpat1 libsqlite3-0 xauth xvfb
          mkdir /opt/tools
          echo AGENT_TOOLSDIRECTORY=/opt/tools >> "$GITHUB_ENV"
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          # On 3.11, PySide6 can crash while it passes on an error from an event handler.
          python-version: "3.13"
      - if: runner.os == 'Windows'
        run: choco install nsis --yes --no-progress
      - if: runner.os == 'Linux'
        run: xvfb-run --auto-servernum --server-args="-screen 0 1366x768x24" python packaging/run.py bundle
        env:
          COSTFIT_GLIBC: "2.35"
          LANG: C.UTF-8
      - if: runner.os != 'Linux'
        run: python packaging/run.py bundle
      - name: Install, self-test and uninstall
        if: runner.os == 'Windows'
        shell: pwsh
        run: |
          $folder = "$env:LOCALAPPDATA\Programs\costfit"
          Start-Process -Wait (Get-Item dist\*-setup.exe) /S
          & "$folder\costfit.exe" self-test
          if ($LASTEXITCODE) { exit 1 }
          Start-Process -Wait "$folder\uninstall.exe" /S
          if (Test-Path "$folder\costfit.exe") { exit 1 }
      - uses: actions/upload-artifact@v7
        with:
          name: costfit-${{ runner.os }}
          path: dist/costfit-*
          if-no-files-found: error
