# Fits the cases that make_expected.py wrote to a folder: Rscript fit.R FOLDER
suppressMessages({library(lmerTest); library(jsonlite)})
icuSetCollate(locale = "en_US")
setwd(commandArgs(TRUE)[1])

coding <- function(scheme, levels) {
  if (identical(scheme, "sdif")) return(MASS::contr.sdif(levels))
  if (is.character(scheme)) return(paste0("contr.", scheme))
  sapply(scheme, function(weights) unlist(weights[levels]))
}

# glmer has its defaults. lmer's can stop short, so it gets the better of two stricter optimisers.
fit <- function(case) {
  data <- read.csv(case$file, na.strings = "", check.names = FALSE, encoding = "UTF-8")
  for (name in names(data)) {
    if (all(data[[name]] %in% c("True", "False"))) data[[name]] <- data[[name]] == "True"
  }
  for (name in names(case$contrasts)) {
    data[[name]] <- factor(data[[name]])
    contrasts(data[[name]]) <- coding(case$contrasts[[name]], levels(data[[name]]))
  }
  for (name in intersect(names(data), c("reader", "school", "pupil", "text"))) {
    data[[name]] <- factor(data[[name]])
  }
  formula <- as.formula(case$formula)
  if (identical(case$family, "binomial")) return(glmer(formula, data, binomial))
  controls <- list(
    lmerControl(optimizer = "bobyqa"),
    lmerControl(optCtrl = list(xtol_abs = 1e-9, ftol_abs = 1e-10, xtol_rel = 0))
  )
  if (nrow(data) > 1e4) controls <- controls[1]
  models <- lapply(controls, function(control) {
    lmer(formula, data, REML = !isTRUE(case$ml), control = control)
  })
  models[[which.max(sapply(models, logLik))]]
}

describe <- function(model) {
  table <- if (length(fixef(model))) coef(summary(model)) else matrix(0, 0, 2)
  parts <- as.data.frame(VarCorr(model))
  effects <- as.data.frame(ranef(model))
  parts$grp <- sub("\\.[0-9]+$", "", parts$grp)
  list(
    n = unbox(nobs(model)), criterion = unbox(-2 * c(logLik(model))),
    aic = unbox(AIC(model)), bic = unbox(BIC(model)), singular = unbox(isSingular(model)),
    term = as.character(rownames(table)), estimate = table[, 1], se = table[, 2],
    df = if ("df" %in% colnames(table)) table[, "df"] else numeric(),
    p = table[, ncol(table)],
    covariances = unname(as.list(parts[c("grp", "var1", "var2", "vcov")])),
    effects = unname(as.list(effects[c(1, nrow(effects)), ])),
    fitted = head(fitted(model), 3), residuals = head(residuals(model), 3)
  )
}

results <- lapply(read_json("cases.json"), function(case) {
  suppressWarnings(suppressMessages(describe(fit(case))))
})
write_json(results, "results.json", digits = NA, na = "null")
