# shellcheck shell=bash
# Installs what the other scripts need, which source this file from the top of the repository.
#
#   HONE_TOOLS=debian    use Debian's Khronos tools even where micromamba exists
#   HONE_BUILD_DIR=DIR   build there, and not in build/
#   HONE_JOBS=N          run this many jobs at once, and not one for each core

tools_dir=$PWD/.tools
# shellcheck disable=SC2034  # for the scripts that source this
build_dir=${HONE_BUILD_DIR:-build}
jobs=${HONE_JOBS:-$(nproc)}

say() { printf '\n== %s\n' "$*" >&2; }

# install_debian PACKAGE...: those that are missing.
install_debian() {
  if ! command -v apt-get >/dev/null; then
    say "There is no apt-get here. Going on as if the equivalents of these were installed: $*"
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  say "Installing ${missing[*]}"
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# install_conda NAME SPEC...: makes .tools/NAME an environment of these packages from conda-forge, or fails.
install_conda() {
  local prefix=$tools_dir/$1
  shift
  [[ ${HONE_TOOLS:-} != debian ]] || return 1
  [[ $(cat "$prefix/.specs" 2>/dev/null) != "$*" ]] || return 0
  command -v micromamba >/dev/null || return 1
  say "Installing $* in $prefix"
  rm -rf "$prefix"
  micromamba create -y -q -p "$prefix" -c conda-forge "$@" && echo "$*" >"$prefix/.specs"
}

# Sets khronos_prefix to the folder whose bin/ and lib/ hold SPIRV-Tools and glslang.
install_build_tools() {
  install_debian g++ cmake make nlohmann-json3-dev python3
  khronos_prefix=$tools_dir/khronos
  install_conda khronos spirv-tools=2026.4 glslang=16.6.0 && return
  say "Using Debian's SPIRV-Tools and glslang. The current ones come from conda-forge and need micromamba."
  install_debian spirv-tools glslang-tools
  khronos_prefix=/usr
}

# configure FOLDER CMAKE_ARGUMENT...
configure() {
  # The tools are looked up afresh, as they may have changed since the folder was last configured.
  cmake -S . -B "$1" -U 'HONE_SPIRV_*' -U HONE_GLSLANG -DCMAKE_PREFIX_PATH="$khronos_prefix" "${@:2}"
}

# build FOLDER [TARGET...]
build() { cmake --build "$1" --parallel "$jobs" --target "${2:-all}" "${@:3}"; }
