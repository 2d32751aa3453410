# Cuts a release on GitHub Actions. Copy it to .github/workflows/, and set the variables and secrets
# that docs/pipelines.md lists.
name: Release

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:
    inputs:
      versions:
        description: Kubernetes versions, separated by spaces. Empty means the newest patch of every supported minor.

permissions:
  contents: read

# A release plans from what is published, so two must not overlap.
concurrency: release

env:
  RELEASE_VERSIONS: ${{ inputs.versions }}
  RELEASE_CATALOG: ${{ vars.RELEASE_CATALOG }}
  RELEASE_URL: ${{ vars.RELEASE_URL }}
  RELEASE_STAGING: ${{ vars.RELEASE_STAGING }}
  RELEASE_PRODUCTION: ${{ vars.RELEASE_PRODUCTION }}
  RELEASE_FINGERPRINT: ${{ vars.RELEASE_FINGERPRINT }}
  RELEASE_MATRIX_FLAGS: ${{ vars.RELEASE_MATRIX_FLAGS }}
  RELEASE_BUILD_FLAGS: ${{ vars.RELEASE_BUILD_FLAGS }}
  RELEASE_PUBLISH_FLAGS: ${{ vars.RELEASE_PUBLISH_FLAGS }}
  AWS_REGION: ${{ vars.AWS_REGION }}
  AWS_ENDPOINT_URL: ${{ vars.AWS_ENDPOINT_URL }}

jobs:
  plan:
    runs-on: ubuntu-24.04
    outputs:
      matrix: ${{ steps.plan.outputs.matrix }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      # Every job uses this one binary, so all cells have the same catalog and compressors.
      - run: CGO_ENABLED=0 go build -o plan/kubeparcel ./cmd/kubeparcel
      - id: plan
        run: |
          matrix=$(ci/pipeline.sh plan github)
          echo "matrix=$matrix" >>"$GITHUB_OUTPUT"
      - uses: actions/upload-artifact@v4
        with:
          name: plan
          path: plan
          overwrite: true

  build:
    needs: plan
    # GitHub refuses an empty matrix. Skipping this job skips all that follow.
    if: fromJSON(needs.plan.outputs.matrix).include[0]
    name: build ${{ matrix.name }}
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix: ${{ fromJSON(needs.plan.outputs.matrix) }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with: {name: plan, path: plan}
      - run: ci/pipeline.sh build "$CELL"
        env:
          CELL: ${{ matrix.name }}
      - uses: actions/upload-artifact@v4
        with:
          name: dist-${{ matrix.name }}
          path: dist
          compression-level: 0
          overwrite: true

  install-test:
    needs: build
    runs-on: ubuntu-24.04
    container: ${{ matrix.image }}
    strategy:
      matrix:
        include:
          - {image: "debian:13", format: deb, prepare: "apt-get update && apt-get install -y ca-certificates"}
          - {image: "almalinux:9", format: rpm, prepare: "dnf install -y tar gzip"}
    steps:
      - run: ${{ matrix.prepare }}
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with: {name: plan, path: plan}
      - uses: actions/download-artifact@v4
        with: {pattern: dist-*, path: dist, merge-multiple: true}
      - run: ci/install-test.sh "$FORMAT"
        env:
          FORMAT: ${{ matrix.format }}

  stage:
    needs: install-test
    runs-on: ubuntu-24.04
    environment: staging
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with: {name: plan, path: plan}
      - uses: actions/download-artifact@v4
        with: {pattern: dist-*, path: dist, merge-multiple: true}
      - run: ci/pipeline.sh stage
        env:
          RELEASE_KEY: ${{ secrets.RELEASE_KEY }}
          KUBEPARCEL_KEY_PASSPHRASE: ${{ secrets.KUBEPARCEL_KEY_PASSPHRASE }}
          AWS_ACCESS_KEY_ID: ${{ secrets.AWS_ACCESS_KEY_ID }}
          AWS_SECRET_ACCESS_KEY: ${{ secrets.AWS_SECRET_ACCESS_KEY }}

  verify:
    needs: stage
    runs-on: ubuntu-24.04
    environment: staging
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with: {name: plan, path: plan}
      - run: ci/pipeline.sh verify
        env:
          AWS_ACCESS_KEY_ID: ${{ secrets.AWS_ACCESS_KEY_ID }}
          AWS_SECRET_ACCESS_KEY: ${{ secrets.AWS_SECRET_ACCESS_KEY }}

  promote:
    needs: verify
    runs-on: ubuntu-24.04
    # Give this environment required reviewers to have a person approve each release.
    environment: production
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with: {name: plan, path: plan}
      - run: ci/pipeline.sh promote
        env:
          RELEASE_KEY: ${{ secrets.RELEASE_KEY }}
          KUBEPARCEL_KEY_PASSPHRASE: ${{ secrets.KUBEPARCEL_KEY_PASSPHRASE }}
          AWS_ACCESS_KEY_ID: ${{ secrets.AWS_ACCESS_KEY_ID }}
          AWS_SECRET_ACCESS_KEY: ${{ secrets.AWS_SECRET_ACCESS_KEY }}
