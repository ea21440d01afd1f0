# Prints the expected values of families_test.cpp: Rscript tests/reference/families.R, from the root.
# Recorded with R 4.5.
suppressMessages(for (package in c("splines", "mgcv", "class", "MASS", "e1071", "rpart", "nnet",
                                   "cluster", "mclust", "pROC"))
  library(package, character.only = TRUE))

print_values <- function(name, values)
  cat(name, ": {", paste(sprintf("%.11g", as.numeric(values)), collapse = ", "), "}\n", sep = "")

# Scattered values in [0, 1), by integer arithmetic.
i <- 1:90
make_column <- function(a, b) ((a * i * i + b * i) %% 10007) / 10007
X <- cbind(x1 = make_column(1237, 4111), x2 = make_column(3571, 907), x3 = make_column(6841, 2753))
noise <- make_column(8191, 5099) - 0.5
y <- sin(6 * X[, 1]) + 2 * X[, 2]^2 + noise
positive <- factor(as.integer(X[, 1] + X[, 2] + noise > 1))
label <- factor(findInterval(X[, 1] + X[, 2] * X[, 3] + noise / 2, c(0.55, 0.95)))
Z <- X + 0.7 * cbind(i %% 3 == 1, i %% 3 == 2, 0)
Q <- rbind(c(x1 = 0.15, x2 = 0.8, x3 = 0.3), c(0.5, 0.45, 0.6), c(0.85, 0.2, 0.5))
train <- data.frame(X, y, positive, label)
queries <- data.frame(Q)

# Smoothers. R's lambda is for x scaled to [0, 1].
range_cubed <- diff(range(X[, 1]))^3
fit <- smooth.spline(X[, 1], y, lambda = 0.002 / range_cubed, all.knots = TRUE)
print_values("spline", predict(fit, Q[, 1])$y)
print_values("spline df", fit$df)
print_values("spline slope", predict(fit, Q[, 1], deriv = 1)$y)
print_values("spline df by GCV", smooth.spline(X[, 1], y, all.knots = TRUE)$df)
print_values("spline df by leave-one-out", smooth.spline(X[, 1], y, all.knots = TRUE, cv = TRUE)$df)
predict_loess <- function(formula, ...)
  predict(loess(formula, train, surface = "direct", normalize = FALSE, ...), queries)
print_values("loess", predict_loess(y ~ x1, span = 0.4))
print_values("loess in two columns", predict_loess(y ~ x1 + x2, span = 0.5, degree = 1))
print_values("robust loess", predict_loess(y ~ x1, span = 0.4, family = "symmetric"))

# With a knot at each value and no rescaling of the penalty, mgcv's terms are smoothing splines.
rounded <- transform(train, x1 = round(20 * x1) / 20, x2 = round(20 * x2) / 20)
predict_gam <- function(response, family, lambda) {
  formula <- reformulate(sprintf("s(x%d, bs = 'cr', k = %d)", 1:2,
                                 sapply(rounded[1:2], function(x) length(unique(x)))), response)
  control <- gam.control(scalePenalty = FALSE, epsilon = 1e-12)
  predict(gam(formula, family, rounded, sp = c(lambda, lambda), control = control), queries,
          type = "response")
}
print_values("additive", predict_gam("y", gaussian, 0.01))
print_values("additive logistic", predict_gam("positive", binomial, 0.01))

# Transformers.
print_values("ns", predict(lm(y ~ ns(x1, 4), train), queries))
print_values("bs", predict(lm(y ~ bs(x1, 6), train), queries))
print_values("poly", predict(lm(y ~ polym(x1, x2, x3, degree = 2, raw = TRUE), train), queries))
print_values("scale", scale(X)[1, ] * sqrt(90 / 89))

# Neighbours and the Gaussian classifiers.
print_values("knn votes", attr(knn(X, Q, positive, k = 15, prob = TRUE), "prob"))
print_values("knn leave-one-out errors", sum(knn.cv(X, positive, k = 7) != positive))
print_values("lda", predict(lda(X, label), Q)$posterior[2, ])
print_values("qda", predict(qda(X, label), Q)$posterior[2, ])
print_values("naive Bayes", predict(naiveBayes(X, label), Q, type = "raw")[2, ])

# Trees.
grow_tree <- function(response, ...)
  rpart(response ~ x1 + x2 + x3, train, minbucket = 5, minsplit = 10, xval = 0, ...)
tree <- grow_tree(y, cp = 0)
print_values("tree", predict(tree, queries))
print_values("tree leaves", sum(tree$frame$var == "<leaf>"))
print_values("pruned tree", predict(prune(tree, cp = 2 / sum((y - mean(y))^2)), queries))
print_values("class tree", predict(grow_tree(label, cp = -1, maxdepth = 3), queries)[2, ])
fitted <- rep(mean(y), 90)
boosted <- rep(mean(y), 3)
for (round in 1:20) {
  tree <- grow_tree(y - fitted, cp = 0, maxdepth = 2)
  fitted <- fitted + 0.1 * predict(tree)
  boosted <- boosted + 0.1 * predict(tree, queries)
}
print_values("boosting", boosted)

# Support vector machines. e1071's decision value is positive for the class of the first row.
fit_svm <- function(response, ...) svm(X, response, scale = FALSE, cost = 3, tolerance = 1e-9, ...)
predict_margin <- function(...)
  attr(predict(fit_svm(positive, ...), Q, decision.values = TRUE), "decision.values") *
    ifelse(positive[1] == 1, 1, -1)
print_values("svm", predict_margin(gamma = 2))
print_values("linear svm", predict_margin(kernel = "linear"))
print_values("svr", predict(fit_svm(y, gamma = 2, epsilon = 0.1), Q))

# A network without a hidden layer has one optimum.
print_values("softmax network", predict(nnet(X, class.ind(label), size = 0, skip = TRUE, rang = 0,
  softmax = TRUE, maxit = 1000, reltol = 1e-15, trace = FALSE), Q)[2, ])
print_values("linear network", predict(nnet(X, y, size = 0, skip = TRUE, rang = 0, linout = TRUE,
  reltol = 1e-15, trace = FALSE), Q))

# Unsupervised methods.
pca <- prcomp(Z)
print_values("pca variances", pca$sdev^2)
print_values("pca axis", abs(pca$rotation[, 1]))
set.seed(1)
clusters <- kmeans(Z, 3, nstart = 100)
print_values("kmeans", clusters$tot.withinss)
print_values("silhouette", mean(silhouette(clusters$cluster, dist(Z))[, "sil_width"]))
for (method in c("complete", "single", "average", "ward.D2"))
  print_values(method, tail(hclust(dist(Z), method)$height, 3))
separated <- X + 1.2 * cbind(i %% 2, 0, 0)
for (model in c("VVV", "VVI")) {
  fit <- me(separated, model, unmap(i %% 2), control = emControl(tol = 1e-14))
  print_values(model, c(fit$loglik, -bic(model, fit$loglik, 90, 3, 2)))
}
print_values("cmdscale", abs(cmdscale(dist(Z), 2)[1, ]))

# ROC curves on the spam data, whose scores have many ties.
spam <- read.csv("examples/data/spam.csv")
for (column in c("charDollar", "capitalAve")) {
  curve <- roc(spam$type, spam[[column]], direction = "<", quiet = TRUE)
  print_values(column, c(auc(curve), sqrt(var(curve, method = "delong"))))
}
