#!/usr/bin/env bash
# Checks the includes against the order of the layers, and the location of the lazy templates.
set -euo pipefail
cd "$(dirname "$0")/../include/statlearn"

# A directory may include those on earlier lines.
layers=(
  "core"
  "data text"
  "results protocol kernels"
  "numerics io"
  "metrics"
  "linear bayes neighbors tree svm neural transform simulate"
  "smooth unsupervised assess"
  "compose"
  "uncertainty inspect stream"
  "dataset"
  "plot distributed testing"
  "catalog"
)
declare -A layer_of
for layer in "${!layers[@]}"; do
  for directory in ${layers[layer]}; do layer_of[$directory]=$layer; done
done

status=0
report() { echo "$1" >&2 && status=1; }

for directory in */; do
  [ -n "${layer_of[${directory%/}]:-}" ] || report "$directory is in no layer"
done
[ $status = 0 ] || exit 1

while IFS=: read -r file include; do
  from=${file%%/*}
  to=${include#*statlearn/}
  # The MPI overloads wrap every tool and the catalog lists every model, so they take umbrella headers.
  [ "$from" = distributed ] || [ "$from" = catalog ] || [[ $to == */* ]] || report "$file includes the umbrella header $to"
  # The documented path of save, load and parse is in io/, and the catalog takes the whole library.
  [[ $file == io/save.hpp || $to == statlearn.hpp ]] && continue
  to=${to%%[/.]*}
  [ "$to" = "$from" ] || ((${layer_of[$to]:-99} < layer_of[$from])) ||
    report "$file includes $to/, which is not in a lower layer"
done < <(grep -ro '#include <statlearn/[^>]*' -- */)

for file in $(grep -rl 'class = void' -- */ | grep -vE '(^|/)(detail|kernels|numerics)/' || true); do
  report "$file has a lazy template outside detail/"
done
exit $status
