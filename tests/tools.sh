# Finds the real tools that tests are judged by, and installs those that are missing: with apt when
# run as root, or else with micromamba into a cache. Each function fails when it could do neither.
# shellcheck shell=bash

tool_cache=${PHISCOPE_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/phiscope-tools}

have() {
  local program
  for program; do command -v "$program" >/dev/null || return 1; done
}

# from_apt PACKAGE...
from_apt() {
  have apt-get && [ "$(id -u)" = 0 ] || return 1
  echo "Installing $* with apt"
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "$@" >/dev/null
}

# from_conda FOLDER PACKAGE...: leaves the programs in $tool_cache/FOLDER/bin.
from_conda() {
  local prefix=$tool_cache/$1
  shift
  [ -e "$prefix/.installed" ] && return
  have micromamba || return 1
  echo "Installing $* from conda-forge into $prefix"
  rm -rf "${prefix:?}"
  micromamba create --quiet --yes --root-prefix "$tool_cache/mamba" --prefix "$prefix" \
    --override-channels --channel conda-forge "$@" && touch "$prefix/.installed"
}

# provide_llvm RELEASE APT_PACKAGES CONDA_PACKAGES: where test_support::llvm looks for it.
provide_llvm() {
  local release=$1 variable=LLVM_$1_BIN apt conda programs=("opt-$1" "llvm-as-$1" "lli-$1")
  read -ra apt <<<"$2"
  read -ra conda <<<"$3"
  [[ $2 == *clang* ]] && programs+=("clang-$release")
  if [ -n "${!variable:-}" ]; then
    have "${!variable}/opt"
  elif ! have "${programs[@]}" && ! { [ -n "$2" ] && from_apt "${apt[@]}"; }; then
    from_conda "llvm$release" "${conda[@]}" && export "$variable=$tool_cache/llvm$release/bin"
  fi
}

# The headers that a pass plugin is built against. With conda they come with the tools.
provide_llvm_headers() {
  [ -n "${LLVM_22_BIN:-}" ] || [ -e "$(llvm-config-22 --includedir)/llvm/Pass.h" ] ||
    from_apt llvm-22-dev
}

provide_llvms() {
  local release
  for release in 13 14 15 16 19; do
    provide_llvm $release "llvm-$release llvm-$release-runtime" "llvm-tools=$release" || return
  done
  provide_llvm 22 "llvm-22 llvm-22-runtime llvm-22-tools clang-22" "llvm-tools=22 llvmdev=22 clangxx=22" &&
    provide_llvm_headers &&
    provide_llvm 9 "" "llvm-tools=9.0.1" &&
    { have lit-22 FileCheck-22 || have lit FileCheck split-file || from_apt llvm-22-tools; }
}

# provide PROGRAM CONDA_PACKAGE: puts the program on PATH.
provide() {
  have "$1" || { from_conda "$1" "$2" && export PATH=$PATH:$tool_cache/$1/bin; }
}

provide_chromium() {
  have chromium || from_apt chromium fonts-dejavu-core
}

# The extension's dependencies, installed again when the lock file is newer.
provide_node_modules() {
  local folder=editors/vscode
  provide npm nodejs=22 || return 1
  [ $folder/node_modules/.package-lock.json -nt $folder/package-lock.json ] ||
    npm --prefix $folder ci --loglevel=error
}
