#!/usr/bin/env bash
# Checks that the sources in src/, compiled separately, instantiate every STATLEARN_PRECOMPILED
# declaration. The tests cannot show this, because they build the library as one translation unit.
set -euo pipefail
cd "$(dirname "$0")/../include"

declare -A includes_of is_included is_instantiated
while IFS=: read -r header include; do
  includes_of[$header]+=" ${include#*<}"
done < <(grep -ro '^#include <statlearn/[^>]*' statlearn)

# visit_header HEADER: follows the includes as the preprocessor does under #pragma once.
visit_header() {
  [ -z "${is_included[$1]:-}" ] || return 0
  is_included[$1]=1
  if $is_instantiating; then is_instantiated[$1]=1; fi
  local include
  for include in ${includes_of[$1]:-}; do visit_header "$include"; done
}

for source in ../src/*.cpp; do
  is_included=()
  is_instantiating=false
  while read -r line; do
    if [[ $line =~ ^#include\ \<(.*)\> ]]; then visit_header "${BASH_REMATCH[1]}"; fi
    if [[ $line == '#define STATLEARN_PRECOMPILED '* ]]; then is_instantiating=true; fi
  done <"$source"
done

status=0
for header in $(grep -rl '^STATLEARN_PRECOMPILED' statlearn); do
  if [ -z "${is_instantiated[$header]:-}" ]; then
    echo "$header uses STATLEARN_PRECOMPILED, but no source in src/ first includes it after" \
      "defining that macro as STATLEARN_INSTANTIATE" >&2
    status=1
  fi
done
exit $status
