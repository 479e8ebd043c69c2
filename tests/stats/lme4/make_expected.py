"""Write lme4's results for the tests: python -m tests.stats.lme4.make_expected [GROUP...]

Needs R with lme4, lmerTest, emmeans and jsonlite and, for the groups "studies" and "factorial",
the corpora in data/.
"""

import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.stats.designs import formula_cases, simulated_cases
from tests.stats.marginal_designs import factorial_cases, marginal_cases
from tests.stats.studies import study_cases

HERE = Path(__file__).parent
GROUPS = {
    "simulated": simulated_cases,
    "formulas": formula_cases,
    "studies": lambda: study_cases(Path("data")),
    "marginal": marginal_cases,
    "factorial": lambda: factorial_cases(Path("data")),
}


def fit_in_r(cases):
    with TemporaryDirectory() as folder:
        listed = {}
        for number, (name, case) in enumerate(cases.items()):
            case.table.to_csv(Path(folder, f"{number}.csv"), index=False)
            listed[name] = {"file": f"{number}.csv", "formula": case.formula, **case.options}
            listed[name] |= {"questions": case.questions} if case.questions else {}
        Path(folder, "cases.json").write_text(json.dumps(listed))
        subprocess.run(["Rscript", HERE / "fit.R", folder, HERE], check=True)
        results = Path(folder, "results.json").read_text()
    return json.loads(results, parse_float=lambda text: float(f"{float(text):.11g}"))


if __name__ == "__main__":
    for group in sys.argv[1:] or GROUPS:
        results = fit_in_r(GROUPS[group]())
        lines = [f"{json.dumps(name)}: {json.dumps(result)}" for name, result in results.items()]
        (HERE / f"{group}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
