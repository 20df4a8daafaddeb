# Each target does its own set-up under .build/. Paths stay relative, so the checkout's may hold spaces.

PYTHON ?= python3
SHADERS ?= examples
PYTEST_ARGS ?=
BENCH_ARGS ?=

BIN := .build/venv/bin
PIP := $(BIN)/python -m pip --quiet --disable-pip-version-check
SOURCE_FOLDERS := compiler service workers migrations
WITH_TOOLS := PATH="$$PWD/$(BIN):$$PWD/.build/tools/bin:$$PATH"

# Rewrites the target with a command's output only if that differs, so that what depends on it rebuilds only then.
record = mkdir -p .build && { $(1); } > $@.new && if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; fi
# Installs the list of requirements that a Python expression picks from pyproject.toml.
install = $(BIN)/python -c 'import tomllib; file = tomllib.load(open("pyproject.toml", "rb")); print(*$(1), sep="\n")' \
	> $@.txt && $(PIP) install -c constraints.txt -r $@.txt

.PHONY: run test lint bench examples clean always
.NOTPARALLEL:

run: .build/installed
	@echo "==> Compiling the shaders in $(SHADERS)"
	@$(BIN)/wavemill run "$(SHADERS)"

test: .build/tools-ready lint .build/installed
	@echo "==> Testing the installed wheel"
	@$(WITH_TOOLS) WAVEMILL_WHEEL="$$(echo "$$PWD"/.build/dist/*.whl)" \
		pytest --numprocesses auto --dist worksteal -ra $(PYTEST_ARGS)

lint: .build/dev-packages
	@echo "==> Checking style, types and imports"
	@$(BIN)/ruff check
	@$(BIN)/ruff format --check
	@$(BIN)/mypy --strict --cache-dir .build/mypy $(SOURCE_FOLDERS) scripts
	@PYTHONPATH=compiler:service:workers $(BIN)/lint-imports --no-cache

bench: .build/tools-ready .build/installed
	@echo "==> Timing wavec against SPIRV-Tools"
	@$(WITH_TOOLS) PYTHONPATH=tests WAVEMILL_CORPUS="$${WAVEMILL_CORPUS:-../shared/corpus}" \
		python -m benchmarks $(BENCH_ARGS)

examples: .build/tools-ready
	@echo "==> Compiling the GLSL in examples/ to SPIR-V"
	@$(WITH_TOOLS) sh scripts/build_examples.sh examples

clean:
	rm -rf .build

# A virtual environment and conda's programs hold their own paths, so they are made anew when the checkout moves.
.build/location: always
	@$(call record,pwd)

.build/sources: always
	@$(call record,find $(SOURCE_FOLDERS) -type f ! -name '*.pyc' -exec cksum {} + | sort)

.build/venv-ready: .build/location
	@echo "==> Making a Python environment in .build/venv"
	@$(PYTHON) -c 'import sys; sys.exit("Wavemill needs Python 3.11 or later: set PYTHON" if sys.version_info < (3, 11) else 0)'
	@$(PYTHON) -m venv --clear .build/venv
	@touch $@

.build/packages: .build/venv-ready pyproject.toml constraints.txt
	@echo "==> Installing the Python packages that Wavemill needs"
	@$(call install,file["build-system"]["requires"] + file["project"]["dependencies"])
	@touch $@

.build/dev-packages: .build/packages
	@echo "==> Installing the Python packages for linting and testing"
	@$(call install,file["project"]["optional-dependencies"]["dev"])
	@touch $@

.build/installed: .build/packages .build/sources setup.py
	@echo "==> Compiling wavec to C and building the wheel (a few minutes when the compiler's source is new)"
	@rm -rf .build/dist
	@$(PIP) wheel --no-deps --no-build-isolation --wheel-dir .build/dist .
	@$(PIP) install --no-deps --force-reinstall .build/dist/*.whl
	@$(BIN)/wavec --version
	@touch $@

.build/tools-ready: .build/location scripts/install_tools.sh
	@sh scripts/install_tools.sh "$$PWD/.build/tools"
	@touch $@
