# shellcheck shell=bash
# Installs what a script lacks. Without the rights to, it prints the command and stops.

cache=${XDG_CACHE_HOME:-$HOME/.cache}/whosent
readonly WASM_TARGET=wasm32-unknown-unknown
readonly FALLBACK_RUST=1.96.0
readonly RUSTUP_TIMEOUT_SECONDS=90

has() { command -v "$1" >/dev/null; }

ask_for() {
    printf '%s\n\n    %s\n\n' "$1 Run this, then try again:" "$2" >&2
    exit 1
}

has_wasm_target() { [[ -d $(rustc --print target-libdir --target $WASM_TARGET 2>/dev/null) ]]; }

# rustup retries for many minutes where its server cannot be reached.
add_target_with_rustup() {
    has rustup || return 1
    if has timeout; then
        timeout $RUSTUP_TIMEOUT_SECONDS rustup target add $WASM_TARGET
    else
        rustup target add $WASM_TARGET
    fi
}

# The target's library must come from the compiler's own build, so the fallback is a whole toolchain.
need_rust() {
    has_wasm_target && return
    local toolchain=$cache/toolchain
    if [[ ! -d $toolchain/lib/rustlib/$WASM_TARGET ]]; then
        add_target_with_rustup && return
        has micromamba || ask_for "Rust with its WASM target is needed (see rustup.rs)." "rustup target add $WASM_TARGET"
        echo "Installing Rust $FALLBACK_RUST from conda-forge into $toolchain" >&2
        micromamba create --yes --quiet --prefix "$toolchain" --channel conda-forge \
            "rust=$FALLBACK_RUST" "rust-std-$WASM_TARGET=$FALLBACK_RUST"
    fi
    export PATH=$toolchain/bin:$PATH
}

# Takes the names of Debian packages.
install_packages() {
    (($# > 0)) || return 0
    has apt-get || ask_for "Some programs are missing. These are their Debian names." "apt-get install $*"
    local as_root=(env DEBIAN_FRONTEND=noninteractive)
    if ((EUID != 0)); then
        sudo --non-interactive true 2>/dev/null || ask_for "Some programs are missing." "sudo apt-get install $*"
        as_root=(sudo "${as_root[@]}")
    fi
    "${as_root[@]}" apt-get update --quiet
    "${as_root[@]}" apt-get install --quiet --yes --no-install-recommends "$@"
}

need_c_compiler() { has cc || install_packages build-essential; }

need_test_packages() {
    [[ end2end/node_modules/.package-lock.json -nt end2end/package-lock.json ]] || npm ci --prefix end2end --no-audit --no-fund
}

# The build is also the SDK's type check.
build_typescript_sdk() {
    local sdk=sdk/typescript
    [[ $sdk/node_modules/.package-lock.json -nt $sdk/package-lock.json ]] || npm ci --prefix $sdk --ignore-scripts --no-audit --no-fund
    npm run --silent --prefix $sdk prepare
}

target_folder() {
    cargo metadata --no-deps --format-version 1 | node -p 'JSON.parse(fs.readFileSync(0)).target_directory'
}

# Takes a folder and requirements files. Their copy is written last, so an install that broke off is done again.
need_python_environment() {
    local folder=$1 pins
    shift
    pins=$(cat "$@")
    [[ -x $folder/bin/python && -f $folder/pins && $(<"$folder/pins") == "$pins" ]] && return
    python3 -m venv --clear "$folder"
    "$folder/bin/python" -m pip install --quiet --disable-pip-version-check "${@/#/--requirement=}"
    echo "$pins" >"$folder/pins"
}

# Takes a program that Debian lacks, and its package in conda-forge. Prints its path, or without micromamba nothing.
find_in_conda() {
    local folder=$cache/$1
    command -v "$1" && return
    if [[ ! -x $folder/bin/$1 ]] && has micromamba; then
        micromamba create --yes --quiet --prefix "$folder" --channel conda-forge "$2" >&2
    fi
    [[ ! -x $folder/bin/$1 ]] || echo "$folder/bin/$1"
}
