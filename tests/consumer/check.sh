#!/usr/bin/env bash
# Uses the library from outside the checkout, in each way, with Catch2 and Google Benchmark hidden.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cp -r "$root/tests/consumer" project

configure() {
  cmake -G Ninja --no-warn-unused-cli -DCMAKE_DISABLE_FIND_PACKAGE_Catch2=ON \
    -DCMAKE_DISABLE_FIND_PACKAGE_benchmark=ON "$@" >/dev/null
}

consume() {
  configure -S project -B "$1" "${@:2}"
  cmake --build "$1" >"$1.log" || { cat "$1.log" && exit 1; }
  "$1/consumer"
  for fetched in "$1"/_deps/{catch2,benchmark}-*; do [ ! -e "$fetched" ]; done
  echo "consumer: $1 works"
}

# The project's own tests build statlearn::compiled in this way, so the commands are enough.
plan_compiled() {
  configure -S project -B "$1" -DCMAKE_BUILD_TYPE=Debug -DSTATLEARN_TARGET=statlearn::compiled "${@:2}"
  ninja -C "$1" -t commands consumer >"$1.log"
  grep -q -- '-O2 .*src/linear.cpp' "$1.log"
  grep -q -- '-DSTATLEARN_COMPILED .*project/main.cpp' "$1.log"
  echo "consumer: $1 optimises the library in a debug build"
}

check_packages() {
  configure -S "$root" -B library -DBUILD_TESTING=OFF
  [ ! -e library/_deps ]
  cmake --install library --prefix "$work/prefix" >/dev/null
  diff -r "$root/include" prefix/include
  consume installed -DCMAKE_PREFIX_PATH="$work/prefix"

  (cd library && cpack -G TGZ >/dev/null)
  tar -xf library/statlearn-*.tar.gz
  consume unpacked_compiled -DCMAKE_PREFIX_PATH="$(echo "$work"/statlearn-*)" \
    -DSTATLEARN_TARGET=statlearn::compiled -DQUICK_LIBRARY=ON
}

check_sources() {
  local fetch=(-DSTATLEARN_URL="file://$root" -DSTATLEARN_TAG="$(git -C "$root" rev-parse HEAD)")
  consume fetched "${fetch[@]}"
  plan_compiled fetched_compiled "${fetch[@]}"
  plan_compiled subdirectory_compiled -DSTATLEARN_SUBDIRECTORY="$root"

  local compile=(g++ -std=c++20 -I "$root/include" -I /usr/include/eigen3)
  "${compile[@]}" -ffast-math -c project/fast_math.cpp
  "${compile[@]}" -include statlearn/statlearn.hpp -c project/main.cpp
  g++ fast_math.o main.o -o plain
  ./plain
  echo "consumer: plain -I works, also behind a file built with -ffast-math"

  [ "$(uname -m)" = x86_64 ] || return 0
  "${compile[@]}" -mavx2 -c project/other_march.cpp
  if g++ main.o other_march.o -o mixed 2>mixed.log; then
    echo "consumer: files of different -march were linked" >&2 && return 1
  fi
  grep -q statlearn_needs_one_march_for_all_files mixed.log
  echo "consumer: files of different -march do not link"
}

check_packages &
packages=$!
check_sources
wait $packages
