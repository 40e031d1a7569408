name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-24.04, windows-2025, macos-15]
        python: ["3.11", "3.13"] # Blender 4.5 LTS and 5.2 LTS
    env:
      PYTHONUTF8: "1"
      GALLIUM_DRIVER: llvmpipe
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}

      - name: Lint and types
        run: |
          python -m pip install --upgrade pip
          python -m pip install --group lint
          ruff check .
          ruff format --check .
          mypy
          lint-imports --no-cache

      - name: Install software OpenGL on Linux
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y libgl1 libegl1 libopengl0 libgl1-mesa-dri libsm6 libxext6 libxfixes3 \
            libxi6 libxrender1 libxt6 libxkbcommon0 clang
      # The runner has no graphics driver. macOS's has Metal.
      - name: Install software OpenGL on Windows
        if: runner.os == 'Windows'
        uses: ssciwr/setup-mesa-dist-win@v3

      - run: python scripts/test.py --all
