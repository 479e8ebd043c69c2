# One timing for mixed_models.py: TABLE FORMULA FAMILY OPTIMISER.
suppressMessages(library(lme4))
given <- commandArgs(TRUE)
data <- read.csv(given[1], na.strings = "")
formula <- as.formula(given[2])

fit <- function() {
  if (given[3] == "binomial") {
    control <- glmerControl(optimizer = given[4], calc.derivs = FALSE)
    return(glmer(formula, data, binomial, control = control))
  }
  lmer(formula, data, control = lmerControl(optimizer = given[4], calc.derivs = FALSE))
}

times <- c()
while (length(times) < 10 && sum(times) < 8) {
  times <- c(times, sum(system.time({model <- fit(); vcov(model)})[1:2]))
}
cat(sprintf("[%f, %f]\n", min(times), -2 * logLik(model)))
