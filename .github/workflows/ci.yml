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
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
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
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: python packaging/run.py test

  bundle:
    if: github.ref_type == 'tag' || github.event_name == 'workflow_dispatch'
    needs: [lint, test]
    strategy:
      fail-fast: false
      matrix:
        # A Linux bundle needs a C library as new as the one it was built with, so build on an old system.
        os: [ubuntu-22.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          # On 3.11, PySide6 can crash while it passes on an error from an event handler.
          python-version: "3.13"
      - if: runner.os == 'Windows'
        run: choco install nsis --yes --no-progress
      - if: runner.os == 'Linux'
        run: xvfb-run --auto-servernum --server-args="-screen 0 1366x768x24" python packaging/run.py bundle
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
      - uses: actions/upload-artifact@v4
        with:
          name: costfit-${{ runner.os }}
          path: dist/costfit-*
          if-no-files-found: error
