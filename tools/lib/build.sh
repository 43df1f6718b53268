#!/bin/bash
# Installs what the build needs, then builds: build.sh FOLDER [CMAKE OPTION...] [-- TARGET...]
set -euo pipefail
cd "$(dirname "$0")/../.."

folder=$1
shift
options=()
while (($#)) && [[ $1 != -- ]]; do
    options+=("$1")
    shift
done
shift || true

tools/lib/install.sh build
[[ -f $folder/CMakeCache.txt ]] || options+=(-G Ninja)
cmake -B "$folder" --log-level=WARNING "${options[@]}" >&2
cmake --build "$folder" --target "${@:-all}" >&2
