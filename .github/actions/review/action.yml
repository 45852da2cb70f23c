name: Operator support
description: >-
  Writes what a pull request does to operator support into the job summary,
  annotates its new findings, and can fail on a breaking change.

inputs:
  root:
    description: The operator repository, within the checkout.
    default: .
  base:
    description: A branch or commit of origin to compare with.
    default: ${{ github.event.pull_request.base.sha }}
  fail-on-breaking:
    description: true fails the step if a change is breaking.
    default: "false"
  allow:
    description: Operators whose breaking changes are accepted, separated by spaces or commas.
    default: ""
  findings:
    description: >-
      What to do with the findings of opscan check that the base does not have.
      fail annotates them and fails on an error, annotate never fails, and off skips the check.
    default: fail
  experimental:
    description: true compares the experimental tree.
    default: "false"
  executable:
    description: An opscan that is installed already. Empty installs the one that this action came with.
    default: ""

outputs:
  breaking:
    description: true if a change is breaking and not allowed.
    value: ${{ steps.review.outputs.breaking }}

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
          python3 -m venv "$RUNNER_TEMP/opscan"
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
        is_shallow() { [[ $(git rev-parse --is-shallow-repository) == true ]]; }
        if ! commit=$(git rev-parse --verify --quiet --end-of-options "$BASE^{commit}" ||
                      git rev-parse --verify --quiet "refs/remotes/origin/$BASE^{commit}"); then
          depth=()
          is_shallow && depth=(--depth=1)
          git fetch --no-tags "${depth[@]}" --end-of-options origin "${BASE#origin/}"
          commit=$(git rev-parse FETCH_HEAD)
        fi
        for more in --deepen=50 --deepen=500 --unshallow; do
          if git merge-base "$commit" HEAD >/dev/null || ! is_shallow; then break; fi
          git fetch --no-tags "$more" origin "$commit" "$(git rev-parse HEAD)"
        done
        echo "commit=$commit" >> "$GITHUB_OUTPUT"

    - name: Compare with the base
      id: review
      shell: bash
      env:
        OPSCAN: ${{ steps.install.outputs.executable }}
        BASE: ${{ steps.fetch.outputs.commit }}
        ROOT: ${{ inputs.root }}
        FAIL_ON_BREAKING: ${{ inputs.fail-on-breaking }}
        ALLOW: ${{ inputs.allow }}
        FINDINGS: ${{ inputs.findings }}
        EXPERIMENTAL: ${{ inputs.experimental }}
      run: |
        refuse() { echo "::error::$1" >&2; exit 2; }
        [[ -n $BASE ]] || refuse "there is nothing to compare with; run this on pull_request, or set the input base"
        [[ ${FAIL_ON_BREAKING,,} =~ ^(true|false)$ ]] || refuse "fail-on-breaking must be true or false"
        [[ $FINDINGS =~ ^(fail|annotate|off)$ ]] || refuse "findings must be fail, annotate or off"

        arguments=("--root=$ROOT" "--base=$BASE")
        diff=(diff "${arguments[@]}")
        read -ra allowed <<< "${ALLOW//[$',\n']/ }"
        for operator in "${allowed[@]}"; do diff+=("--allow=$operator"); done
        if [[ ${EXPERIMENTAL,,} == true ]]; then diff+=(--experimental); fi

        # The summary and all annotations are written before anything fails the step.
        status=0 breaking=false
        "$OPSCAN" "${diff[@]}" --format=markdown --lenient --check >> "$GITHUB_STEP_SUMMARY" || status=$?
        if ((status > 1)); then exit "$status"; fi
        if ((status == 1)); then breaking=true; fi
        echo "breaking=$breaking" >> "$GITHUB_OUTPUT"

        status=0
        if [[ ${FAIL_ON_BREAKING,,} == true ]]; then diff+=(--check); fi
        "$OPSCAN" "${diff[@]}" --format=github || status=$?
        if [[ $FINDINGS != off ]]; then
          checked=0
          "$OPSCAN" check "${arguments[@]}" --format=github || checked=$?
          if [[ $FINDINGS == annotate && $checked == 1 ]]; then checked=0; fi
          if ((checked > status)); then status=$checked; fi
        fi
        exit "$status"
