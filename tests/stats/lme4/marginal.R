# What lmerTest and emmeans say of a fit. fit.R calls this for a case that has `questions`.
suppressMessages(library(emmeans))
emm_options(lmer.df = "satterthwaite", lmerTest.limit = 1e6, msg.interaction = FALSE)

figures <- function(grid) {
  table <- as.data.frame(summary(grid, infer = TRUE, adjust = "none"))
  se <- match("SE", names(table))
  list(estimate = table[[se - 1]], se = table$SE, df = table$df)
}

parts <- function(text, sign) trimws(strsplit(text, sign)[[1]])

# emmeans recognises a logarithm or a root in a formula, but not a reciprocal.
means_of <- function(model, data, names) {
  means <- emmeans(model, names, data = data, nesting = NULL)
  if (deparse(formula(model)[[2]]) == "1/rt") update(means, tran = "inverse") else means
}

compared <- function(model, data, what) {
  sides <- parts(what, "[|]")
  names <- parts(sides[1], "[:*]")
  by <- if (length(sides) > 1) parts(sides[2], ":")
  if (is.numeric(data[[names[1]]])) {
    specs <- if (is.null(by)) ~1 else by
    return(figures(emtrends(model, specs, var = names, delta.var = 1e-6, data = data)))
  }
  means <- means_of(model, data, c(names, by))
  differences <- function(grid) {
    if (grepl("*", what, fixed = TRUE)) contrast(grid, interaction = "pairwise") else pairs(grid, by = by)
  }
  own <- figures(differences(regrid(means)))
  c(figures(differences(means)), list(response = own$estimate, response_se = own$se))
}

marginal <- function(model, data, questions) {
  if (isGLMM(model)) {
    # Wald tests of the type III hypotheses that lmerTest would form.
    hypotheses <- lmerTest:::get_contrasts_type3(model)
    tests <- lapply(hypotheses, function(rows) {
      value <- rows %*% fixef(model)
      c(t(value) %*% solve(rows %*% as.matrix(vcov(model)) %*% t(rows), value), nrow(rows))
    })
    tests <- list(term = names(tests), statistic = sapply(tests, `[`, 1), df1 = sapply(tests, `[`, 2))
  } else {
    table <- anova(model)
    tests <- list(
      term = rownames(table), statistic = table$`F value`, df1 = table$NumDF, df2 = table$DenDF
    )
  }
  means <- means_of(model, data, parts(questions$means, ":"))
  list(
    criterion = unbox(-2 * c(logLik(model))), anova = tests,
    means = c(figures(means), list(response = figures(regrid(means))$estimate)),
    compare = lapply(questions$compare, function(what) compared(model, data, what))
  )
}
