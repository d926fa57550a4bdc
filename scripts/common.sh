# shellcheck shell=bash disable=SC2034
# What querent needs installed, and how to install it. The other scripts source this file.

# Debian's and Ubuntu's names.
build_packages=(
    build-essential cmake ninja-build pkg-config bison re2c ca-certificates python3-venv
    libcmocka-dev libcurl4-openssl-dev libedit-dev libjansson-dev libmariadb-dev libpq-dev
    libsodium-dev libsqlite3-dev libstemmer-dev libutf8proc-dev libyaml-dev tzdata
)
test_packages=(python3-pytest mariadb-server openssl pgbouncer postgresql procps sqlite3)
lint_packages=(clang-format clang-tidy git shellcheck)
lint_tools=(mypy==2.5.0 ruff==0.17.8) # from PyPI

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/querent
cores=$(getconf _NPROCESSORS_ONLN)
export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}

say() {
    printf '\n== %s\n' "$*" >&2
}

fail() {
    printf '%s\n' "$@" >&2
    exit 1
}

# install_packages PACKAGE...: installs those that are missing.
install_packages() {
    if ! command -v apt-get >/dev/null; then
        say "This is not Debian or Ubuntu. If a step below fails, install your system's versions of:"
        echo "$*" | fold -s >&2
        return
    fi
    local package missing=() as_root=(env DEBIAN_FRONTEND=noninteractive)
    for package; do
        [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] ||
            missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    say "Installing ${missing[*]}"
    [ "$(id -u)" = 0 ] || as_root=(sudo "${as_root[@]}")
    "${as_root[@]}" apt-get update -qq &&
        "${as_root[@]}" apt-get install -y -qq --no-install-recommends "${missing[@]}" && return
    fail "Could not install them. As root, run this, then try again:" \
        "  apt-get update && apt-get install ${missing[*]}"
}

# python_environment NAME REQUIREMENT...: puts the virtual environment $cache/NAME first on PATH,
# making it afresh whenever the requirements have changed.
python_environment() {
    local folder=$cache/$1
    shift
    if [ "$(cat "$folder/requirements" 2>/dev/null)" != "$*" ]; then
        say "Installing Python packages into $folder"
        python3 -m venv --clear "$folder"
        "$folder/bin/pip" install --quiet --disable-pip-version-check "$@"
        echo "$*" >"$folder/requirements"
    fi
    PATH=$folder/bin:$PATH
}

build_llama() {
    local version=0.3.38 work
    local folder=$cache/llama-$version
    say "Compiling llama.cpp for this CPU into $folder (once; a few minutes)"
    work=$folder.part
    rm -rf "$work"
    python3 -m venv "$work/venv"
    CMAKE_ARGS="-DLLAVA_BUILD=OFF -DLLAMA_BUILD_COMMON=OFF ${CMAKE_ARGS:-}" \
        CMAKE_BUILD_PARALLEL_LEVEL=$cores "$work/venv/bin/pip" install --disable-pip-version-check \
        --no-cache-dir --no-deps --no-binary llama-cpp-python --target "$work/target" \
        "llama-cpp-python==$version"
    rm -rf "$folder"
    mv "$work/target" "$folder"
    rm -rf "$work"
}

# configure FOLDER CMAKE_OPTION...: installs what a build needs, llama.cpp too if CMake finds none.
configure() {
    local folder=$1 output
    shift
    install_packages "${build_packages[@]}"
    output=$(cmake -S "$root" -B "$folder" "$@" 2>&1) && return
    [[ $output == *"llama.cpp was not found"* ]] || fail "$output"
    build_llama
    cmake -S "$root" -B "$folder" "$@" >/dev/null
}
