"""pandas_peer.py FILE DELIMITER DECIMAL: prints the best seconds of reading the file, and the sum
of the sizes of its numbers.
"""

import sys
import time

import pandas

best = float("inf")
for _ in range(3):
    start = time.perf_counter()
    table = pandas.read_csv(sys.argv[1], sep=sys.argv[2], decimal=sys.argv[3])
    best = min(best, time.perf_counter() - start)
print(best, table.select_dtypes("number").abs().sum().sum())
