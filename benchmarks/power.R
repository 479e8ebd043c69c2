# For power.py: the seconds that lmerTest takes to simulate and test once. TABLE FORMULA DRAWS.
suppressMessages(library(lmerTest))
given <- commandArgs(TRUE)
data <- read.csv(given[1])
pilot <- suppressMessages(lmer(as.formula(given[2]), data))
formula <- update(as.formula(given[2]), simulated ~ .)
draws <- as.integer(given[3])

set.seed(0)
seconds <- system.time({
  responses <- simulate(pilot, draws)
  for (response in responses) {
    data$simulated <- response
    suppressWarnings(suppressMessages(coef(summary(lmer(formula, data)))))
  }
})
cat(sum(seconds[1:2]) / draws)
