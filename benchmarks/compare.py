"""compare.py ENVIRONMENTS PATTERN: the work of benchmarks/compare.sh, run from the project's root."""

import json
import os
import re
import subprocess
import sys
import tempfile
import time

environments, pattern = sys.argv[1:]
BUILD = "build/bench/benchmarks"
PYTHON_PEERS = {"scikit-learn": "sklearn", "scikit-learn-intelex": "intelex", "faiss": "faiss", "LightGBM": "boosting"}
# By the start of a task's name. Their answers are test errors.
LEARNERS = {
    "tree": "scikit-learn",
    "forest": "scikit-learn-intelex",
    "boosting": "LightGBM",
    "svm_linear": "scikit-learn",
    "svm": "scikit-learn-intelex",
    "mlp": "scikit-learn",
}

# The two OpenBLAS settings, where a machine has them, would hold a peer to slower kernels.
ENVIRONMENT = {k: v for k, v in os.environ.items() if k not in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")}
ENVIRONMENT.update(OMP_NUM_THREADS="2", OPENBLAS_NUM_THREADS="2", MKL_NUM_THREADS="2")


def output(*command, **settings):
    return subprocess.run(command, env=ENVIRONMENT | settings, check=True, capture_output=True, text=True).stdout


def peers_for(task, columns):
    for start, peer in LEARNERS.items():
        if task.startswith(start):
            return [peer]
    if task == "knn":
        return ["nanoflann"] if columns == "3" else ["scikit-learn-intelex", "faiss"]
    if task == "knn_tune":
        return ["scikit-learn-intelex"]
    if task == "lda_leave_one_out":
        return ["R MASS"]
    if task == "bootstrap":
        return ["R boot"]
    if "lasso" in task:
        return ["R glmnet"]
    if task in ("spline", "loess", "narrow_loess"):
        return ["R stats"]
    if task.endswith("additive"):
        return ["R mgcv"]
    if task == "median":
        return ["R quantreg"]
    return ["scikit-learn"] + (["scikit-learn-intelex"] if task.startswith(("least_squares", "permutation", "logistic")) else [])


def time_peer(peer, task, folder, columns):
    if peer == "nanoflann":
        command = [f"{BUILD}/nanoflann_peer", folder]
    elif peer.startswith("R "):
        command = [f"{environments}/r/bin/Rscript", "benchmarks/peers/r_peer.R", task, folder, columns]
    else:
        python = f"{environments}/{PYTHON_PEERS[peer]}/bin/python"
        script = "learner_peer.py" if task.startswith(tuple(LEARNERS)) else "python_peer.py"
        command = [python, f"benchmarks/peers/{script}", peer, task, folder, columns]
    settings = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"} if peer == "R boot" else {}
    seconds, answer = map(float, output(*command, **settings).split()[-2:])
    return seconds, answer, peer


def time_ours(name, folder):
    report = output(
        f"{BUILD}/benchmarks",
        f"--benchmark_filter=^{name}$",
        "--benchmark_repetitions=5",
        "--benchmark_min_time=0.1",
        "--benchmark_format=json",
        STATLEARN_BENCH_EXPORT=folder,
    )
    runs = [run for run in json.loads(report)["benchmarks"] if run["run_type"] == "iteration"]
    best = min(runs, key=lambda run: run["real_time"])
    return best["real_time"] / 1000, best["answer"], best["target"]


def compile_seconds(source):
    flags = output("pkg-config", "--cflags", "eigen3").split()
    start = time.perf_counter()
    output("g++", "-std=c++20", "-O2", "-fopenmp", "-DSTATLEARN_COMPILED", "-Iinclude", *flags, "-c", source, "-o", os.devnull)
    return time.perf_counter() - start


print("| Task | n x p | Data | Ours, ms | Fastest peer | Its ms | Ratio | Target | Answers differ by |")
print("|---|---|---|--:|---|--:|--:|--:|--:|")
for name in output(f"{BUILD}/benchmarks", "--benchmark_list_tests").split():
    if not re.search(pattern, name) or name.startswith("one_row/"):  # Those have no peer.
        continue
    task, size, kind, order, _ = name.split("/")
    columns = size.split("x")[1]
    with tempfile.TemporaryDirectory() as folder:
        ours, answer, target = time_ours(name, folder)
        theirs, their_answer, peer = min(time_peer(p, task, folder, columns) for p in peers_for(task, columns))
    verdict = f"{abs(their_answer / answer - 1):.0e}"
    if peer in ("R stats", "R mgcv") or task.startswith(tuple(LEARNERS)):
        verdict = f"test error {answer / their_answer:.3f} of its"
    ratio = f"{theirs / ours:.1f}" + ("" if theirs / ours >= target else " (short)")
    print(
        f"| {task} | {size.replace('x', ' x ')} | {kind}, {order} | {float(f'{1000 * ours:.3g}'):g} | {peer} "
        f"| {float(f'{1000 * theirs:.3g}'):g} | {ratio} | {target:g} | {verdict} |",
        flush=True,
    )

if re.search(pattern, "read_csv"):
    print("\n| 200 MB of | Ours, s | pandas, s | Ratio | Peak memory over the table's | Answers differ by |")
    print("|---|--:|--:|--:|--:|--:|")
    for kind in ["reals", "integers", "mixed", "european"]:
        with tempfile.NamedTemporaryFile() as file:
            ours, answer, memory = map(float, output(f"{BUILD}/read_csv_timer", kind, file.name).split())
            marks = ";," if kind == "european" else ",."
            peer = [f"{environments}/pandas/bin/python", "benchmarks/peers/pandas_peer.py", file.name, *marks]
            theirs, their_answer = map(float, output(*peer).split())
        differ = abs(their_answer / answer - 1)
        print(f"| {kind} | {ours:.2f} | {theirs:.2f} | {theirs / ours:.1f} | {memory:.2f} | {differ:.0e} |")

if re.search(pattern, "scaling"):
    print("\n" + output(f"{BUILD}/scaling", "stream"))
    allowed = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1", "OMP_NUM_THREADS": "1"}
    for ranks in "12":
        print(output("mpirun", "-n", ranks, f"{BUILD}/scaling", "ranks", **allowed))

if re.search(pattern, "compile_time"):
    sources = ["benchmarks/compile_time/statlearn.cpp", "benchmarks/compile_time/eigen_qr.cpp"]
    ours, eigen = map(min, zip(*([compile_seconds(source) for source in sources] for _ in range(3))))
    print(f"\nCompile time with statlearn::compiled: {ours:.2f} s against {eigen:.2f} s, {ours / eigen:.2f} times (target: at most 1.5).")
