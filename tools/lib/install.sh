#!/bin/bash
# Installs the Debian packages of the named groups that are missing, and says which first.
set -euo pipefail

packages_of() {
    case $1 in
    build)
        echo ca-certificates cmake gcc libc6-dev ninja-build pkgconf python3 tzdata \
            libconfig-dev libcsv-dev libcurl4-openssl-dev libglib2.0-dev libjansson-dev \
            libmicrohttpd-dev librocksdb-dev libsodium-dev libsqlite3-dev libthrift-c-glib-dev \
            libjemalloc-dev libpng-dev libxlsxwriter-dev libxxhash-dev libyajl-dev libzstd-dev \
            libexpat1-dev libjs-chart.js libinih-dev libzip-dev libgnutls28-dev libsystemd-dev
        ;;
    bench)
        echo postgresql python3-matplotlib python3-thrift python3-venv python3-xxhash sqlite3
        echo strace
        ;;
    cluster) echo default-jre-headless maven nginx-light ;;
    fuzz) echo clang libclang-rt-dev ;;
    package) echo dpkg-dev file ;;
    test)
        packages_of package
        echo acl adduser iproute2 man-db mount procps systemd zsh
        echo chromium chromium-driver fonts-wqy-microhei python3-jsonschema python3-selenium
        echo python3-prometheus-client
        command -v npm >/dev/null || echo npm
        echo clang-format clang-tidy curl flake8 git libcriterion-dev mypy openssl python3-pytest \
            python3-pyftpdlib python3-openpyxl python3-pytest-xdist shellcheck sqlite3 time
        ;;
    *)
        echo "install.sh: unknown group $1" >&2
        return 2
        ;;
    esac
}

missing=()
for group in "$@"; do
    packages=$(packages_of "$group")
    for package in $packages; do
        status=$(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null || true)
        [[ $status == installed* ]] || missing+=("$package")
    done
done
((${#missing[@]})) || exit 0

echo "To install with apt-get, with what they depend on: ${missing[*]}" >&2
as_root=()
if ((EUID != 0)); then
    as_root=(sudo)
    if ! command -v sudo >/dev/null || ! sudo true; then
        echo "That needs root or sudo. Have an administrator run this, then try again:" >&2
        echo "  apt-get update && apt-get install --no-install-recommends ${missing[*]}" >&2
        exit 2
    fi
fi
"${as_root[@]}" apt-get update -qq >&2
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --yes --no-install-recommends "${missing[@]}" >&2
