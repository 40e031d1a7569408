name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: write
  pages: write
  id-token: write

jobs:
  release:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    environment: github-pages
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11" # Blender 4.5 LTS, whose files every later version opens

      - name: Install software OpenGL
        run: |
          sudo apt-get update
          sudo apt-get install -y libgl1 libegl1 libopengl0 libgl1-mesa-dri libsm6 libxext6 libxfixes3 \
            libxi6 libxrender1 libxt6 libxkbcommon0

      - name: Build, and check that the tag is the manifest's version
        run: |
          python scripts/build.py
          test -f "dist/petrichor-${GITHUB_REF_NAME#v}.zip"
          python scripts/test.py tests/core/test_package.py
          python scripts/assets.py
          (cd out && zip -r petrichor-assets.zip assets)

      - name: Publish the zip and the asset library
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" dist/*.zip out/petrichor-assets.zip --notes-file CHANGELOG.md

      - uses: actions/upload-pages-artifact@v3
        with:
          path: dist
      - name: Publish the extension repository
        uses: actions/deploy-pages@v4
