# Fits the cases that make_expected.py wrote to a folder: Rscript fit.R FOLDER SCRIPTS
suppressMessages({library(lmerTest); library(jsonlite)})
icuSetCollate(locale = "en_US")
source(file.path(commandArgs(TRUE)[2], "marginal.R"))
setwd(commandArgs(TRUE)[1])

coding <- function(scheme, levels) {
  if (identical(scheme, "sdif")) return(MASS::contr.sdif(levels))
  if (is.character(scheme)) return(paste0("contr.", scheme))
  sapply(scheme, function(weights) unlist(weights[levels]))
}

read_case <- function(case) {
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
  data
}

# lme4 1.1 has no diag(), so each of its columns becomes a number with a term of its own.
without_diag <- function(formula, data) {
  for (term in regmatches(formula, gregexpr("diag\\([^)]*\\)", formula))[[1]]) {
    sides <- parts(substr(term, 6, nchar(term) - 1), "[|]")
    columns <- model.matrix(as.formula(paste("~", sides[1])), data)[, -1]
    names <- paste0("column", ncol(data) + seq_len(ncol(columns)))
    data[names] <- columns
    bar <- sprintf("(%s || %s)", paste(names, collapse = " + "), sides[2])
    formula <- sub(term, bar, formula, fixed = TRUE)
  }
  list(formula = as.formula(formula), data = data)
}

# lmer's default optimiser can stop short, so it gets the better of two stricter optimisers.
fit <- function(case, data) {
  arguments <- without_diag(case$formula, data)
  if (!is.null(case$weights)) arguments$weights <- data[[case$weights]]
  if (identical(case$family, "binomial")) {
    # At its default tolerance, glmer's standard errors for Grodner and Gibson's answers are 3% off.
    if (!is.null(case$questions)) arguments$control <- glmerControl("bobyqa", tolPwrss = 1e-12)
    return(do.call(glmer, c(arguments, family = "binomial")))
  }
  controls <- list(
    lmerControl(optimizer = "bobyqa"),
    lmerControl(optCtrl = list(xtol_abs = 1e-9, ftol_abs = 1e-10, xtol_rel = 0))
  )
  if (nrow(data) > 1e4) controls <- controls[1]
  models <- lapply(controls, function(control) {
    do.call(lmer, c(arguments, list(REML = !isTRUE(case$ml), control = control)))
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
  data <- read_case(case)
  suppressWarnings(suppressMessages({
    model <- fit(case, data)
    if (is.null(case$questions)) describe(model) else marginal(model, data, case$questions)
  }))
})
write_json(results, "results.json", digits = NA, na = "null")
