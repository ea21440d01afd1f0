# Records the values that tests/linear/reference_test.cpp compares with. From the repository root:
#   Rscript tests/reference/linear.R > tests/reference/linear.txt
# Each line is a key and its values. The test builds the same data from the same formulas.

suppressPackageStartupMessages({
  library(glmnet)
  library(leaps)
  library(nnet)
  library(quantreg)
  library(sandwich)
})

record <- function(key, ...) cat(key, sprintf("%.10g", c(...)), fill = 1e4)

# Numbers that are spread evenly over (0, 1), from integer arithmetic.
make_uniform <- function(n, stream) ((7919 * stream^2 * (1:n)^2 + 31 * stream * (1:n)) %% 10007 + 0.5) / 10007
make_columns <- function(n, p) sapply(1:p, function(j) 2 * make_uniform(n, j) - 1)

make_response <- function(X, family, rate) {
  u <- make_uniform(nrow(X), 20)
  mean <- rate * (1 + 0.3 * X[, 1] - 0.2 * X[, 2])
  switch(family,
    gaussian = mean * (2.5 + u),
    binomial = as.numeric(u < mean),
    poisson = floor(4 * mean + u^3),
    Gamma = mean * (0.2 + u))
}

# R's stopping rule looks at the deviance, so further iterations settle the coefficients.
fit_model <- function(data, family) {
  if (family$family == "gaussian" && family$link == "identity") return(lm(y ~ a + b, data, weights = w))
  start <- c(family$linkfun(mean(data$y)), 0, 0)
  for (round in 1:60) {
    fit <- suppressWarnings(glm(y ~ a + b, family, data, weights = w, start = start))
    start <- coef(fit)
  }
  fit
}

record_summary <- function(key, data, family) {
  fit <- fit_model(data, family)
  covariances <- c(
    list(vcov(fit)),
    lapply(paste0("HC", 0:3), function(type) vcovHC(fit, type)),
    list(vcovCL(fit, data$cluster)))
  null <- if (inherits(fit, "glm")) fit$null.deviance else with(data, sum(w * (y - weighted.mean(y, w))^2))
  record(key, coef(fit), sapply(covariances, function(v) sqrt(diag(v))), deviance(fit), null,
         hatvalues(fit)[1], cooks.distance(fit)[1], AIC(fit), BIC(fit))
}

record_summaries <- function(events, family, links, n, rate) {
  X <- make_columns(n, 2)
  data <- data.frame(a = X[, 1], b = X[, 2], y = make_response(X, family, rate), w = 1, cluster = 1:n %% 12)
  for (link in links) {
    key <- function(weights) paste("summary", events, tolower(family), link, weights, sep = "/")
    model <- get(family)(make.link(link))
    record_summary(key("none"), data, model)
    record_summary(key("frequency"), data[rep(1:n, 1 + 1:n %% 3), ], model)
    record_summary(key("sampling"), transform(data, w = 0.5 + 3 * make_uniform(n, 21)), model)
  }
}

general_links <- c("identity", "log", "inverse", "sqrt")
binomial_links <- c("logit", "probit", "cloglog")
for (family in c("gaussian", "poisson", "Gamma")) record_summaries("common", family, general_links, 120, 0.3)
record_summaries("common", "binomial", c(general_links, binomial_links), 120, 0.3)
record_summaries("rare", "binomial", c("log", binomial_links), 4000, 0.002)
record_summaries("rare", "poisson", "log", 4000, 0.002)

X <- make_columns(120, 2)
trials <- 5 + 1:120 %% 7
successes <- floor(trials * make_response(X, "Gamma", 0.5))
record_summary("summary/proportions",
               data.frame(a = X[, 1], b = X[, 2], y = successes / trials, w = trials, cluster = 1:120 %% 12),
               binomial())

# CR2 and its degrees of freedom, from their definitions with n x n matrices (Bell and McCaffrey
# 2002). Z and e are the regressors and residuals, times the roots of the working weights.
record_cr2 <- function(key, Z, e, cluster) {
  bread <- solve(crossprod(Z))
  M <- diag(nrow(Z)) - Z %*% bread %*% t(Z)
  adjusted <- lapply(split(seq_along(e), cluster), function(rows) {
    parts <- eigen(M[rows, rows, drop = FALSE], symmetric = TRUE)
    power <- ifelse(parts$values > 1e-9, 1 / sqrt(abs(parts$values)), 0)
    A <- matrix(0, nrow(Z), ncol(Z))
    A[rows, ] <- parts$vectors %*% (power * t(parts$vectors)) %*% Z[rows, , drop = FALSE] %*% bread
    A
  })
  errors <- sqrt(rowSums(sapply(adjusted, function(A) crossprod(A, e))^2))
  freedom <- sapply(seq_len(ncol(Z)), function(j) {
    S <- crossprod(M %*% sapply(adjusted, function(A) A[, j]))
    sum(diag(S))^2 / sum(S^2)
  })
  record(key, errors, freedom)
  invisible(errors)
}

cluster <- floor(sqrt(0:119 / 2)) + 10 * (1:120 == 120) # From 1 to 26 rows each.
record_fit_cr2 <- function(key, fit, cluster) {
  root <- sqrt(weights(fit, "working"))
  record_cr2(key, root * model.matrix(fit), root * residuals(fit, "working"), cluster)
}
for (family in c("gaussian", "binomial", "poisson", "Gamma")) {
  data <- data.frame(a = X[, 1], b = X[, 2], y = make_response(X, family, 0.3), w = 1)
  model <- if (family == "Gamma") Gamma("log") else get(family)()
  key <- function(weights) paste("cr2", tolower(family), weights, sep = "/")
  fit <- fit_model(data, model)
  errors <- record_fit_cr2(key("none"), fit, cluster)
  if (family == "gaussian") stopifnot(all.equal(errors, unname(sqrt(diag(vcovCL(lm(y ~ a + b, data), cluster, type = "HC2"))))))
  copies <- rep(1:120, 1 + 1:120 %% 3)
  record_fit_cr2(key("frequency"), fit_model(data[copies, ], model), cluster[copies])
  record_fit_cr2(key("sampling"), fit_model(transform(data, w = 0.5 + 3 * make_uniform(120, 21)), model), cluster)
}
Z <- cbind(1, X, cluster == 3, cluster == 5)
record_cr2("cr2/indicators", Z, lm.fit(Z, make_response(X, "gaussian", 0.3))$residuals, cluster)

# Three classes: each row becomes two, multiplied by a root of their covariance.
classes <- floor(3 * make_uniform(120, 20))
p <- fitted(multinom(factor(classes) ~ X, reltol = 1e-16, maxit = 1e4, trace = FALSE))[, -1]
roots <- lapply(1:120, function(i) chol(diag(p[i, ]) - tcrossprod(p[i, ])))
record_cr2("cr2/multinomial",
           do.call(rbind, lapply(1:120, function(i) roots[[i]] %x% t(c(1, X[i, ])))),
           c(sapply(1:120, function(i) solve(t(roots[[i]]), (classes[i] == 1:2) - p[i, ]))),
           rep(cluster, each = 2))

# The rest of the linear family, on eight correlated columns.
n <- 120
X <- make_columns(n, 8)
for (j in 2:8) X[, j] <- X[, j] + 1.2 * X[, j - 1]
X[, 2] <- 0.5 * X[, 2] + X[, 1] - 0.8 * X[, 3] # A proxy that misleads a greedy search.
y <- 1 + X[, 1] - 0.8 * X[, 3] + 0.3 * X[, 4] + 0.5 * X[, 7] - 0.3 * X[, 8] + 3 * (make_uniform(n, 20) - 0.5)

for (weights in c("none", "frequency")) {
  w <- if (weights == "none") rep(1, n) else 1 + 1:n %% 3
  key <- function(...) paste(..., weights, sep = "/")
  net <- function(response, ...) as.numeric(coef(glmnet(X, response, weights = w, standardize = FALSE, control = list(thresh = 1e-22, maxit = 1e7), ...)))

  # glmnet scales a Gaussian response to variance 1, which divides its ridge penalty by `deviation`.
  deviation <- sqrt(weighted.mean((y - weighted.mean(y, w))^2, w))
  gaussian_net <- function(l1, l2) net(y, lambda = l1 + l2 * deviation, alpha = l1 / (l1 + l2 * deviation))
  record(key("ridge"), gaussian_net(0, 10 / sum(w)))
  record(key("lasso"), gaussian_net(0.05, 0))
  record(key("elastic_net"), gaussian_net(0.03, 0.07))

  record(key("logistic_ridge"), net(y > 1, family = "binomial", lambda = 10 / sum(w), alpha = 0))
  record(key("logistic_lasso"), net(y > 1, family = "binomial", lambda = 0.02))
  record(key("logistic_elastic_net"), net(y > 1, family = "binomial", lambda = 0.05, alpha = 0.3))
  record(key("poisson_ridge"), net(floor(abs(y)), family = "poisson", lambda = 10 / sum(w), alpha = 0))

  classes <- multinom(factor((y > 0.5) + (y > 1.5)) ~ X, weights = w, reltol = 1e-16, maxit = 1e4, Hess = TRUE, trace = FALSE)
  record(key("multinomial"), t(coef(classes)), sqrt(diag(vcov(classes))))

  for (tau in c(0.13, 0.51, 0.87)) record(key("quantile", tau), coef(rq(y ~ X, tau, weights = w)))

  for (method in c("exhaustive", "forward", "backward")) {
    record(key("subsets", method), summary(regsubsets(X, y, weights = w, method = method))$rss)
  }
}
