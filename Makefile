PYTHON ?= python3
export PATH := $(CURDIR)/.venv/bin:$(PATH)
INSTALLED := .venv/.installed

.PHONY: install demo test papers lint lock wheel benchmarks
install: $(INSTALLED)

demo: $(INSTALLED)
	rm -rf build/demo
	.venv/bin/readlab init --sample build/demo
	cd build/demo && readlab run
	@echo
	@.venv/bin/python -m readlab.sample.recovery build/demo/results/parser/paper/simulated/tables/effects.csv
	@echo; echo "To see the runs:  . .venv/bin/activate && cd build/demo && mlflow ui"

# A file a core, each on one thread.
test: $(INSTALLED)
	OMP_NUM_THREADS=1 .venv/bin/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

papers: $(INSTALLED)
	.venv/bin/readlab fetch
	.venv/bin/readlab run
	@echo; echo "To see the runs:  . .venv/bin/activate && mlflow ui"

lint: $(INSTALLED)
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy src

# MLflow reports usage unless its environment says no, so a .pth file says so for every
# program in .venv, a bare `mlflow ui` included.
$(INSTALLED): pyproject.toml requirements.lock
	$(PYTHON) -m venv .venv
	.venv/bin/pip install --quiet --constraint requirements.lock --editable '.[dev]'
	echo "import os; os.environ.setdefault('MLFLOW_DISABLE_TELEMETRY', 'true')" \
	  > "$$(.venv/bin/python -c 'import site; print(site.getsitepackages()[0])')/no_telemetry.pth"
	touch $@

# Record the versions in .venv. Without its local label (+cpu), a version fits every platform.
lock:
	.venv/bin/pip freeze --exclude-editable | sed 's/+cpu$$//' > requirements.lock

wheel: $(INSTALLED)
	.venv/bin/python -m hatchling build --target wheel

# The peers get an environment of their own, so that they stay out of requirements.lock.
benchmarks:
	$(PYTHON) -m venv build/peers
	build/peers/bin/pip install --quiet --constraint requirements.lock --editable . \
	  --requirement benchmarks/peers.txt
	build/peers/bin/readlab fetch
	build/peers/bin/python -m benchmarks $(ARGS)
