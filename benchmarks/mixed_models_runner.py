"""One timing for mixed_models.py: TOOL TABLE FORMULA FAMILY SETTING."""

import json
import sys
import time

import pandas as pd

tool, path, formula, family, setting = sys.argv[1:]
table = pd.read_csv(path, keep_default_na=False)


def with_readlab():
    import readlab

    fit = readlab.fit(table, formula, family=family)
    return fit.criterion, fit.estimates, fit.standard_errors


def with_mixedlm():
    import mixedlm

    chosen = {} if setting == "default" else {"optimizer": setting}
    if family == "binomial":
        control = mixedlm.glmerControl(**chosen)
        fit = mixedlm.glmer(formula, table, family=mixedlm.families.Binomial(), control=control)
    else:
        control = mixedlm.lmerControl(calc_derivs=False, use_analytic_gradient=True, **chosen)
        fit = mixedlm.lmer(formula, table, control=control)
    return fit.deviance, fit.beta, fit.vcov()


times = []
while len(times) < 10 and sum(times) < 8:
    start = time.process_time()
    criterion, *_ = {"readlab": with_readlab, "mixedlm": with_mixedlm}[tool]()
    times.append(time.process_time() - start)
print(json.dumps([min(times), criterion]))
