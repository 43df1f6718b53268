#!/bin/bash
# Runs every linter and the type checker. It needs the compile commands in build/.
set -euo pipefail
cd "$(dirname "$0")/../.."

sources() {
    find .ci agent examples lib packaging sink tests tools -type f "$@" -print
}

scripts_for() {
    sources -perm -u+x -exec grep -qE "^#!.*$1\$" {} \;
}

sources -name '*.[ch]' | xargs clang-format --dry-run --Werror
sources -name '*.c' |
    xargs -P "$(nproc)" -n 8 clang-tidy -p build --quiet 2> >(grep -v 'warnings generated' >&2)
scripts_for sh | xargs shellcheck
{ sources -name '*.py' && scripts_for python3; } | xargs /usr/bin/python3 -m flake8
/usr/bin/python3 -m mypy tools/?*lib packaging
npm ci --silent --no-audit --no-fund
npx --no eslint sink/page
