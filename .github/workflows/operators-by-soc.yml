# The matrix action at work on the sample repository. An operator repository would build in the last step.
name: Operators by SoC

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  plan:
    runs-on: ubuntu-latest
    outputs:
      matrix: ${{ steps.plan.outputs.matrix }}
      empty: ${{ steps.plan.outputs.empty }}
    steps:
      - uses: actions/checkout@v5
      - id: plan
        uses: ./.github/actions/matrix
        with:
          root: fixtures/ops-demo
          base: ${{ github.event.pull_request.base.sha }}
          kinds: kernel build
          shards: 2

  build:
    name: ${{ matrix.soc }} ${{ matrix.shard }}
    needs: plan
    if: needs.plan.outputs.empty == 'false'
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix: ${{ fromJSON(needs.plan.outputs.matrix) }}
    steps:
      - uses: actions/checkout@v5
      - working-directory: fixtures/ops-demo
        env:
          SOC: ${{ matrix.soc }}
          OPS: ${{ matrix.ops }}
        run: bash build.sh --pkg "--soc=$SOC" "--ops=$OPS"
