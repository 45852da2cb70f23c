name: Operators by SoC
description: Groups all operators, or those that a change affects, into balanced jobs for each SoC.

inputs:
  root:
    description: The operator repository, within the checkout.
    default: .
  base:
    description: A branch or commit of origin to compare with. Empty, or all zeros as for a new branch, covers all operators.
    default: ""
  file-list:
    description: A list of changed files. With base too, the base gives the old content of those files.
    default: ""
  socs:
    description: SoCs, separated by spaces or commas. Empty takes each that an operator registers, or that has a marked list.
    default: ""
  kinds:
    description: Kinds of work to keep, of kernel, build, host and test, separated by spaces or commas. Empty keeps all.
    default: ""
  with-dependencies:
    description: true adds to each job the operators that its own need in order to compile.
    default: "false"
  shards:
    description: The most jobs for one SoC.
    default: "1"
  timings:
    description: A build log, or CSV of op,seconds, to balance by.
    default: ""
  experimental:
    description: true for the experimental tree.
    default: "false"
  allow-dirs:
    description: >-
      Directories outside the checkout that may be read, separated by colons.
      The opscan.toml of a pull request cannot add any.
    default: ""
  executable:
    description: An opscan that is installed already. Empty installs the one that this action came with.
    default: ""

outputs:
  matrix:
    description: JSON for strategy.matrix, with soc, shard and ops.
    value: ${{ steps.matrix.outputs.matrix }}
  empty:
    description: true if there is no job. GitHub refuses an empty matrix, so test this first.
    value: ${{ steps.matrix.outputs.empty }}

runs:
  using: composite
  steps:
    - name: Install opscan
      id: install
      shell: bash
      env:
        EXECUTABLE: ${{ inputs.executable }}
      run: |
        if [[ -z $EXECUTABLE ]]; then
          # Without -I, Python would run a venv.py that the pull request has added.
          python3 -I -m venv "$RUNNER_TEMP/opscan"
          "$RUNNER_TEMP/opscan/bin/pip" install --quiet "$GITHUB_ACTION_PATH/../../.."
          EXECUTABLE=$RUNNER_TEMP/opscan/bin/opscan
        fi
        echo "executable=$EXECUTABLE" >> "$GITHUB_OUTPUT"

    - name: Fetch back to the merge base
      id: fetch
      shell: bash
      env:
        ROOT: ${{ inputs.root }}
        BASE: ${{ inputs.base }}
      run: |
        [[ $BASE =~ ^0*$ ]] && exit 0
        cd -- "$ROOT"
        [[ $BASE != -* ]] || { echo "::error::$BASE is no branch, tag or commit"; exit 2; }
        is_shallow() { [[ $(git rev-parse --is-shallow-repository) == true ]]; }
        if ! commit=$(git rev-parse --verify --quiet "$BASE^{commit}" ||
                      git rev-parse --verify --quiet "refs/remotes/origin/$BASE^{commit}"); then
          depth=()
          is_shallow && depth=(--depth=1)
          git fetch --no-tags "${depth[@]}" origin "${BASE#origin/}"
          commit=$(git rev-parse FETCH_HEAD)
        fi
        for more in --deepen=50 --deepen=500 --unshallow; do
          if git merge-base "$commit" HEAD >/dev/null || ! is_shallow; then break; fi
          git fetch --no-tags "$more" origin "$commit" "$(git rev-parse HEAD)"
        done
        # A partial clone lacks the files of other commits, and opscan itself never fetches.
        if git config --get-regexp '^remote\..*\.promisor$|^extensions\.partialclone$' >/dev/null; then
          git diff --shortstat --no-renames "$commit...HEAD" -- >/dev/null
        fi
        echo "commit=$commit" >> "$GITHUB_OUTPUT"

    - name: Group the operators
      id: matrix
      shell: bash
      env:
        OPSCAN: ${{ steps.install.outputs.executable }}
        BASE: ${{ steps.fetch.outputs.commit }}
        ROOT: ${{ inputs.root }}
        FILE_LIST: ${{ inputs.file-list }}
        SOCS: ${{ inputs.socs }}
        KINDS: ${{ inputs.kinds }}
        WITH_DEPENDENCIES: ${{ inputs.with-dependencies }}
        ALLOW_DIRS: ${{ inputs.allow-dirs }}
        SHARDS: ${{ inputs.shards }}
        TIMINGS: ${{ inputs.timings }}
        EXPERIMENTAL: ${{ inputs.experimental }}
      run: |
        # Even if it is empty, this keeps the pull request's opscan.toml from opening a directory.
        export OPSCAN_ALLOW_DIRS=$ALLOW_DIRS
        arguments=(--github-output "--root=$ROOT" "--shards=$SHARDS")
        read -ra socs <<< "${SOCS//[$',\n']/ }"
        for soc in "${socs[@]}"; do arguments+=("--soc=$soc"); done
        read -ra kinds <<< "${KINDS//[$',\n']/ }"
        for kind in "${kinds[@]}"; do arguments+=("--kind=$kind"); done
        if [[ ${WITH_DEPENDENCIES,,} == true ]]; then arguments+=(--with-dependencies); fi
        if [[ -n $BASE ]]; then arguments+=("--base=$BASE"); fi
        if [[ -n $FILE_LIST ]]; then arguments+=("--file=$FILE_LIST"); fi
        if [[ -n $TIMINGS ]]; then arguments+=("--timings=$TIMINGS"); fi
        if [[ ${EXPERIMENTAL,,} == true ]]; then arguments+=(--experimental); fi
        "$OPSCAN" matrix "${arguments[@]}"
