name: CI

on:
  push:
  pull_request:

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-24.04
    container: debian:12
    timeout-minutes: 90
    steps:
      - run: apt-get update -q && apt-get install -qy --no-install-recommends ca-certificates git
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: .ci/run
      - run: ./dev package
      - uses: actions/upload-artifact@v4
        with:
          name: nvpe
          path: |
            build/package/
            build/nvpe.msi
            build/windows/unit_tests.exe

  msvc:
    runs-on: windows-2022
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - name: Fetch the vcpkg baseline, which the runner's clone may lack
        shell: pwsh
        run: git -C $env:VCPKG_INSTALLATION_ROOT fetch origin (Get-Content -Raw vcpkg.json | ConvertFrom-Json).'builtin-baseline'
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: python -m pip install --constraint tools/requirements.txt polib
      - name: Build the programs and run the unit tests
        shell: cmd
        run: |
          for /f "usebackq delims=" %%i in (`vswhere -latest -property installationPath`) do call "%%i\VC\Auxiliary\Build\vcvars64.bat"
          set "VCPKG_ROOT=%VCPKG_INSTALLATION_ROOT%"
          cmake --preset msvc && cmake --build build\msvc && ctest --test-dir build\msvc --output-on-failure --no-tests=error

  windows:
    needs: build
    runs-on: windows-2022
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
        with:
          path: source
      - uses: actions/download-artifact@v4
        with:
          name: nvpe
      - name: Unit tests
        run: ./windows/unit_tests.exe
      - uses: actions/setup-python@v5
        with:
          python-version: "3.9"
      - name: Install, take a standard user and an admin through the commands, and uninstall
        shell: powershell
        run: ./source/tools/accept.ps1 -Msi nvpe.msi
