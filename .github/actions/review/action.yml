name: Operator support
description: >-
  Writes what a pull request does to operator support into the job summary,
  annotates its new findings, and can fail on a breaking change.

inputs:
  root:
    description: The operator repository, within the checkout.
    default: .
  base:
    description: >-
      A branch or commit of origin to compare with.
      The default leaves only the changes of the pull request itself.
    default: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
  fail-on-breaking:
    description: true fails the step if a change is breaking.
    default: "false"
  allow:
    description: >-
      Operators or directories whose breaking changes are accepted, separated by spaces or commas.
    default: ""
  allow-from-commits:
    description: 'true accepts the operators that a trailer "Opscan-Allow: OP" in a commit names.'
    default: "false"
  released:
    description: A tag, branch or commit of origin. A change is breaking only if that had what it takes away.
    default: ""
  allow-dirs:
    description: >-
      Directories outside the checkout that may be read, separated by colons.
      The opscan.toml of a pull request cannot add any.
    default: ""
  findings:
    description: >-
      What to do with the findings of opscan check that the base does not have.
      fail annotates them and fails on an error, annotate never fails, and off skips the check.
    default: fail
  experimental:
    description: true compares only the experimental tree, and not both.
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
        EVENT_BASE: ${{ github.event.pull_request.base.sha }}
        RELEASED: ${{ inputs.released }}
      run: |
        [[ $BASE =~ ^0*$ ]] && exit 0
        cd -- "$ROOT"
        is_shallow() { [[ $(git rev-parse --is-shallow-repository) == true ]]; }
        # Prints the id of a commit, and fetches it if the checkout lacks it.
        obtain() {
          [[ $1 != -* ]] || { echo "::error::$1 is no branch, tag or commit" >&2; return 2; }
          [[ $1 != HEAD* ]] && git rev-parse --verify --quiet "refs/remotes/origin/$1^{commit}" && return
          git rev-parse --verify --quiet "$1^{commit}" && return
          local depth=()
          is_shallow && depth=(--depth=1)
          git fetch --no-tags "${depth[@]}" origin "${1#origin/}" >&2 && git rev-parse "FETCH_HEAD^{commit}"
        }
        # A partial clone lacks the files of other commits, and opscan itself never fetches.
        fetch_files() {
          if git config --get-regexp '^remote\..*\.promisor$|^extensions\.partialclone$' >/dev/null; then
            git diff --shortstat --no-renames "$1" "$head" -- >/dev/null
          fi
        }

        head=$(git rev-parse HEAD)
        # The event's base may be older than what the pull request was merged with, or has merged in.
        if [[ $GITHUB_EVENT_NAME == pull_request* && $BASE == "${EVENT_BASE:-$BASE}" ]]; then
          mapfile -t parents < <(git cat-file commit "$head" | sed -n '/^$/q; s/^parent //p')
          if [[ $GITHUB_EVENT_NAME == pull_request && $head == "$GITHUB_SHA" && ${#parents[@]} == 2 ]]; then
            BASE=${parents[0]}
          elif [[ -n $GITHUB_BASE_REF ]]; then
            BASE=origin/$GITHUB_BASE_REF
          fi
        fi
        if [[ -n $RELEASED ]]; then
          released=$(obtain "$RELEASED")
          fetch_files "$released"
          echo "released=$released" >> "$GITHUB_OUTPUT"
        fi
        commit=$(obtain "$BASE")
        # Where a shallow history ends, a commit seems to have no parent. None of the change may.
        for more in --deepen=50 --deepen=500 --unshallow; do
          if ! is_shallow || [[ -z $(git rev-list --max-parents=0 "$commit..$head") ]]; then break; fi
          git fetch --no-tags "$more" origin "$commit" "$head"
        done
        if start=$(git merge-base "$commit" "$head"); then fetch_files "$start"; fi
        echo "commit=$commit" >> "$GITHUB_OUTPUT"

    - name: Compare with the base
      id: review
      shell: bash
      env:
        OPSCAN: ${{ steps.install.outputs.executable }}
        BASE: ${{ steps.fetch.outputs.commit }}
        RELEASED: ${{ steps.fetch.outputs.released }}
        ROOT: ${{ inputs.root }}
        FAIL_ON_BREAKING: ${{ inputs.fail-on-breaking }}
        ALLOW: ${{ inputs.allow }}
        ALLOW_FROM_COMMITS: ${{ inputs.allow-from-commits }}
        ALLOW_DIRS: ${{ inputs.allow-dirs }}
        FINDINGS: ${{ inputs.findings }}
        EXPERIMENTAL: ${{ inputs.experimental }}
      run: |
        refuse() { echo "::error::$1" >&2; exit 2; }
        [[ -n $BASE ]] || refuse "there is nothing to compare with; run this on pull_request, or set the input base"
        [[ ${FAIL_ON_BREAKING,,} =~ ^(true|false)$ ]] || refuse "fail-on-breaking must be true or false"
        [[ ${ALLOW_FROM_COMMITS,,} =~ ^(true|false|)$ ]] || refuse "allow-from-commits must be true or false"
        [[ $FINDINGS =~ ^(fail|annotate|off)$ ]] || refuse "findings must be fail, annotate or off"

        # Even if it is empty, this keeps the pull request's opscan.toml from opening a directory.
        export OPSCAN_ALLOW_DIRS=$ALLOW_DIRS
        arguments=("--root=$ROOT" "--base=$BASE")
        diff=(diff "${arguments[@]}")
        read -ra allowed <<< "${ALLOW//[$',\n']/ }"
        for operator in "${allowed[@]}"; do diff+=("--allow=$operator"); done
        if [[ ${ALLOW_FROM_COMMITS,,} == true ]]; then diff+=(--allow-from-commits); fi
        if [[ -n $RELEASED ]]; then diff+=("--released=$RELEASED"); fi
        if [[ ${EXPERIMENTAL,,} == true ]]; then diff+=(--experimental); fi

        work=$(mktemp -d)
        trap 'rm -rf "$work"' EXIT
        declare -A status=([check]=0 [diff]=0 [markdown]=0)
        run() { "$OPSCAN" "${@:2}" > "$work/$1" 2> "$work/$1.log" || status[$1]=$?; }

        run markdown "${diff[@]}" --format=markdown --lenient --check
        if ((status[markdown] == 0)); then echo "breaking=false" >> "$GITHUB_OUTPUT"; fi
        if ((status[markdown] == 1)); then echo "breaking=true" >> "$GITHUB_OUTPUT"; fi
        if [[ ${FAIL_ON_BREAKING,,} == true ]]; then diff+=(--check); fi
        run diff "${diff[@]}" --format=github
        touch "$work/check" "$work/check.log"
        if [[ $FINDINGS != off ]]; then run check check "${arguments[@]}" --format=github; fi
        if [[ $FINDINGS == annotate && ${status[check]} == [13] ]]; then status[check]=0; fi

        # An indented block stays text, whatever a repository has put into it.
        as_text() {
          sed -E 's/^::([a-z]+) file=([^,]*),line=([0-9]+),title=([^:]*)::(.*)/\2:\3: \1: \5 [\4]/; s/%25/%/g' |
            awk 'NR <= 50 { print "    " substr($0, 1, 500) } END { if (NR > 50) print "    and " NR - 50 " more" }'
          echo
        }
        # GitHub shows 10 annotations of each severity, and no summary of more than 1 MiB.
        # So what fails the step goes first in both.
        result=0 passing=()
        touch "$work/first" "$work/rest"
        for command in check diff; do
          LC_ALL=C sort -s -k1,1 -o "$work/$command" "$work/$command"  # errors before the others
          if ((status[$command] == 0)); then passing+=("$work/$command"); continue; fi
          if ((status[$command] > result)); then result=${status[$command]}; fi
          if ((status[$command] > 1)); then
            echo "::error title=opscan $command::it could not decide everything; see the job summary" >> "$work/first"
          fi
          sed -n '1,4p' "$work/$command" >> "$work/first"
          sed '1,4d' "$work/$command" >> "$work/rest"
          printf '## `opscan %s` fails this step\n\n' "$command"
          { sed '/: warning: /d' "$work/$command.log"; sed '/^::notice/d' "$work/$command"; } | as_text
        done >> "$GITHUB_STEP_SUMMARY"
        {
          if ((status[check] == 0)) && [[ -s $work/check ]]; then
            printf '## New findings\n\n'
            as_text < "$work/check"
          fi
          LC_ALL=C awk '(size += length + 1) > 700000 { print "\nThe rest is too long to show."; exit } 1' "$work/markdown"
        } >> "$GITHUB_STEP_SUMMARY"
        cat "$work/first" "$work/rest" "${passing[@]}"

        # A file's name in a message must not act as a workflow command.
        echo "::stop-commands::${work##*/}"
        cat "$work/diff.log" "$work/check.log"
        echo "::${work##*/}::"
        exit "$result"
