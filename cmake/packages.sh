# need PACKAGE...: installs those Debian packages that are missing, and says so. On other systems it
# does nothing, and CMake finds or fetches the libraries.
need() {
  command -v apt-get >/dev/null || return 0
  local missing=() package sudo=
  for package in "$@"; do
    [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] ||
      missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  echo "Installing missing packages: ${missing[*]}"
  [ "$(id -u)" = 0 ] || sudo=sudo
  $sudo apt-get update -qq
  $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
    "${missing[@]}" >/dev/null
}

# conda_environment NAME PACKAGE...: prints the folder of an environment from conda-forge, which it
# makes in the user's cache the first time.
conda_environment() {
  local folder=${XDG_CACHE_HOME:-$HOME/.cache}/statlearn/$1
  if [ "$(cat "$folder/.packages" 2>/dev/null)" != "${*:2}" ]; then
    command -v micromamba >/dev/null || { echo "This needs micromamba on the PATH." >&2 && return 1; }
    echo "Installing from conda-forge into $folder: ${*:2}" >&2
    micromamba create -y -q -p "$folder" -c conda-forge "${@:2}" >&2 || return 1
    echo "${*:2}" >"$folder/.packages"
  fi
  echo "$folder"
}
