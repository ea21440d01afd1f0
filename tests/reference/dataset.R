# Writes the table and records the values that tests/dataset/summary_test.cpp compares with. From
# the repository root: Rscript tests/reference/dataset.R

library(nnet)

set.seed(1)
n <- 48
trial <- data.frame(site = sample(c("west", "east", "north"), n, TRUE), dose = round(runif(n, 1, 9), 1),
                    batch = sample(c(2, 10, 30), n, TRUE), log_time = round(log(runif(n, 1, 4)), 2),
                    weight = round(runif(n, 0.5, 3), 2), patient = rep(1:12, 4))
signal <- with(trial, 0.2 * dose + (site == "west") - 0.5 * (batch == 10))
trial$score <- round(signal + rnorm(n), 2)
trial$events <- rpois(n, exp(trial$log_time + 0.4 * signal))
trial$cured <- ifelse(signal + rlogis(n) > 1, "yes", "no")
trial$grade <- as.character(cut(signal + 2 * rlogis(n), c(-Inf, 0, 2, Inf), c("low", "mid", "high")))
write.csv(trial, "tests/reference/trial.csv", row.names = FALSE, quote = FALSE)

trial$batch <- factor(trial$batch)
values <- NULL
record <- function(model, estimates, errors, terms = names(estimates)) {
  terms <- sub("(site|batch)", "\\1=", sub("(Intercept)", "intercept", terms, fixed = TRUE))
  values <<- rbind(values, data.frame(model, term = terms, estimate = signif(c(estimates), 10),
                                      standard_error = signif(c(errors), 10)))
}
record_fit <- function(model, fit, covariance = vcov(fit)) record(model, coef(fit), sqrt(diag(covariance)))
converged <- glm.control(epsilon = 1e-14, maxit = 100)

full <- lm(score ~ site + dose + batch, trial)
record_fit("lm", full)
record_fit("no_intercept", lm(score ~ 0 + dose + site + batch, trial))
record_fit("weighted", lm(score ~ site + dose + batch, trial, weights = weight))
record_fit("clustered", full, sandwich::vcovCL(full, trial$patient, type = "HC2"))
record_fit("offset", glm(events ~ site + offset(log_time) + dose, poisson, trial, control = converged))
record_fit("binomial", glm(factor(cured) ~ site + dose + batch, binomial, trial, control = converged))
grades <- summary(multinom(grade ~ site + dose, trial, reltol = 1e-16, maxit = 1e4, trace = FALSE))
estimates <- t(grades$coefficients)
record("multinomial", estimates, t(grades$standard.errors),
       paste0("class ", colnames(estimates)[col(estimates)], ": ", rownames(estimates)[row(estimates)]))
write.csv(values, "tests/reference/trial_summaries.csv", row.names = FALSE, quote = FALSE)

print(anova(lm(score ~ dose, trial), full), digits = 10)
