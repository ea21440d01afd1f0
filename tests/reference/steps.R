# Prints the reference values of tests/transform/curves_test.cpp.
options(digits = 12)

samples <- list(
  right_skewed = c(0.2, 0.5, 0.5, 1.1, 1.9, 2.4, 3.8, 7.5, 16, 41),
  mixed_signs = c(-3.1, -1.2, -0.4, 0, 0.3, 0.9, 2.2, 4.7, 11, 35),
  negative = c(-90, -41, -22, -15, -9, -8, -6.5, -4, -3, -2.5))

for (x in samples) {
  signs <- list(is = which(x < 0), not = which(x >= 0))
  log_likelihood <- function(lambda) recipes:::ll_yj(lambda, x, signs, sum(sign(x) * log1p(abs(x))))
  lambda <- optimize(log_likelihood, c(-5, 5), maximum = TRUE, tol = 1e-12)$maximum
  z <- recipes::yj_transform(x, lambda)
  new_z <- recipes::yj_transform(c(-7, 0.1, 60), lambda)
  print(c(lambda, (new_z - mean(z)) / sqrt(mean((z - mean(z))^2))))
}

print(qnorm((rank(c(3, 1, 3, 10, 3, 2)) - 0.5) / 6))
