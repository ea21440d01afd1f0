# r_peer.R TASK FOLDER COLUMNS: prints the peer's best seconds and its answer.
arguments <- commandArgs(trailingOnly = TRUE)
read <- function(name) {
  path <- file.path(arguments[2], name)
  readBin(path, "double", file.size(path) / 8)
}
X <- matrix(read("X"), ncol = as.integer(arguments[3]))
y <- read("y")
classes <- if (startsWith(arguments[1], "lda")) factor(y)

lda_leave_one_out <- function() mean(MASS::lda(X, classes, CV = TRUE)$class != classes)

# The barest fit that R has, in two processes of one thread.
bootstrap <- function() {
  slopes <- function(design, rows) .lm.fit(design[rows, ], y[rows])$coefficients[-1]
  mean(apply(boot::boot(cbind(1, X), slopes, R = 1000, parallel = "multicore", ncpus = 2)$t, 2, sd))
}

lasso_cv <- function() min(glmnet::cv.glmnet(X, y, foldid = (seq_along(y) - 1) %% 10 + 1)$cvm)
lasso_path <- function() sqrt(sum(glmnet::glmnet(X, y)$beta[, 51]^2))
logistic_lasso_path <- function() sqrt(sum(glmnet::glmnet(X, y, "binomial")$beta[, 31]^2))

# What rq(method = "fn") calls, without the cost of a formula.
median <- function() sum(abs(quantreg::rq.fit(cbind(1, X), y, method = "fn")$residuals)) / 2

# Each smoother's answer is its mean squared distance from the true function at new rows.
queries <- matrix(read("queries"), ncol = ncol(X))
truth <- rowSums(sin(sweep(queries, 2, 2 - (seq_len(ncol(X)) - 1) %% 3, "*")))
test_error <- function(predicted) mean((predicted - truth)^2, na.rm = TRUE)
spline <- function() test_error(predict(smooth.spline(X, y), queries[, 1])$y)

# By default it would spend O(n^2) on statistics. It predicts NA outside the training range.
loess <- function(span = 0.75) test_error(predict(stats::loess(y ~ X, span = span, statistics = "none"), queries))
narrow_loess <- function() loess(0.05)

additive <- function(discrete = FALSE) {
  terms <- sprintf("s(X%d, bs = 'cr')", seq_len(ncol(X)))
  model <- mgcv::bam(reformulate(terms, "y"), data = data.frame(X, y), discrete = discrete, nthreads = 2)
  test_error(predict(model, data.frame(queries)))
}
discrete_additive <- function() additive(TRUE)

for (package in c("glmnet", "quantreg", "mgcv")) loadNamespace(package)
best <- Inf
for (run in 1:5) {
  start <- Sys.time()
  answer <- get(arguments[1])()
  best <- min(best, as.numeric(Sys.time() - start, units = "secs"))
  if (best > 3) break
}
cat(best, format(answer, digits = 15), "\n")
