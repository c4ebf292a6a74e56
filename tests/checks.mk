# What CI checks beyond `make test`. Each check that compiles has a build folder of its own.
C_FILES := $(sort $(shell find model traces plots sim tests docs -name '*.[ch]'))
SCRIPTS := .ci/run tests/with-mongod tests/install-check $(filter-out %.mk %.in,$(wildcard scripts/*))
PYTHON_FOLDERS := sim/python/gpusim tests/sim/python tests/browser
SUBMAKE = $(MAKE) --no-print-directory

.PHONY: format lint lint-format lint-scripts lint-python lint-page lint-structure sanitize sanitize-threads
format:
	clang-format -i $(C_FILES)

lint: lint-format lint-scripts lint-python lint-page lint-structure strict/gcc strict/clang $(addprefix tidy/,$(filter %.c,$(C_FILES)))

lint-format:
	@clang-format --dry-run --Werror $(C_FILES)

lint-scripts:
	shellcheck $(SCRIPTS)
	@! groff -man -ww -z docs/sim.1 2>&1 | grep .

lint-python:
	flake8 --max-line-length 120 setup.py $(PYTHON_FOLDERS)
	mypy --strict --cache-dir $(BUILD)/mypy $(PYTHON_FOLDERS)

# Debian's eslint keeps its modules where only Debian's own Node.js looks for them.
lint-page:
	NODE_PATH=/usr/share/nodejs:/usr/lib/nodejs eslint --format unix --max-warnings 0 plots/page
	tsc --project plots/page/tsconfig.json

lint-structure: $(BUILD)/obj/sim/cli/main.o $(BUILD)/obj/libsim.o
	scripts/check-structure $(BUILD)/obj $(BUILD)/obj/libsim.o

# The type check: every C file, with warnings as errors.
strict/%:
	+@$(SUBMAKE) -s BUILD=$(BUILD)/$@ CC=$* CFLAGS='$(CFLAGS) -Isim -Werror' \
		$(patsubst %.c,$(BUILD)/$@/obj/%.o,$(filter %.c,$(C_FILES))) >/dev/null

# `make tidy/model/trace/trace.c` lints one file.
tidy/%:
	@clang-tidy --quiet $* -- $(LANGUAGE) -Isim 2>/dev/null

.PHONY: docs/assumptions.md
docs/assumptions.md: $(BUILD)/tests/model/workload/test_assumptions
	SIM_TEST_WRITE_DOCS=1 $<

sanitize:
	+@$(SUBMAKE) BUILD=$(BUILD)/asan CFLAGS='-O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all' test

# The places with threads: sweeps, hotspots, reading long CSV and JSON files, the overlap fit, long runs, and the
# library's users.
TSAN := $(BUILD)/tsan
sanitize-threads:
	+@$(SUBMAKE) BUILD=$(TSAN) CFLAGS='-O1 -g -fsanitize=thread' $(TSAN)/sim $(TSAN)/predict $(TSAN)/tests/sim/library/test_library \
		$(TSAN)/tests/traces/pytorch/test_json_batches $(TSAN)/tests/model/recover/test_overlap_groups \
		$(TSAN)/tests/model/engine/test_parts
	SIM=$(TSAN)/sim setarch -R $(TSAN)/tests/model/engine/test_parts
	SIM=$(TSAN)/sim setarch -R $(TSAN)/tests/sim/library/test_library
	SIM=$(TSAN)/sim setarch -R $(TSAN)/tests/model/recover/test_overlap_groups
	setarch -R $(TSAN)/tests/traces/pytorch/test_json_batches
	setarch -R $(TSAN)/sim sweep --jobs 4 --csv --vary streams=1..20 --vary sm_count=1..25 traces/examples/vector_add.csv >/dev/null
	setarch -R $(TSAN)/sim schedule --jobs 4 --device a100 traces/examples/task_graph.csv >/dev/null
	setarch -R $(TSAN)/sim --no-advise --streams 8 --chunks 20000 --timeline $(TSAN)/long.csv traces/examples/vector_add.csv >/dev/null
	setarch -R $(TSAN)/sim sweep --jobs 2 --vary queues=1,8 $(TSAN)/long.csv >/dev/null
	setarch -R $(TSAN)/sim hotspots --to 20ms $(TSAN)/long.csv >/dev/null
	setarch -R $(TSAN)/sim sweep --vary device=a100,h100,t4 --recorded-on gtx950 --to 20ms $(TSAN)/long.csv >/dev/null
