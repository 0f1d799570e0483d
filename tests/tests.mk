# The checks. Every tests/SUBJECT/*.c joins the suite, and every tests/SUBJECT/*.mk adds targets.

# tests/agents needs programs from npm, and has a target of its own.
NOT_IN_SUITE = tests/programs/% tests/agents/% tests/fuzz/%
TEST_SOURCES := $(filter-out $(NOT_IN_SUITE),$(wildcard tests/*/*.c))
# The functions of tests/SUBJECT/SUITE.test.sh are tests too; see tests/support/world.h.
scenarios = $(patsubst %.sh,$(BUILD)/obj/%.o,$1)
SCENARIOS := $(filter-out $(NOT_IN_SUITE),$(wildcard tests/*/*.test.sh))
# Small programs that tests run, in $STAGE/tests/bin.
TEST_PROGRAMS := $(patsubst tests/programs/%.c,$(BUILD)/tests/bin/%,$(wildcard tests/programs/*.c))
TEST_FLAGS = $(if $(TESTS),--filter '$(TESTS)') $(if $(JOBS),--jobs $(JOBS))
SANITIZERS = -fsanitize=address,undefined -fno-sanitize-recover=all

ifneq ($(findstring $(SANITIZERS),$(CFLAGS)),)
LINKING += tests/sanitizers.c
endif

.PHONY: test test-programs test-sanitized bench lint linked format

$(BUILD)/obj/tests/%.o: LANGUAGE += -Itests
$(BUILD)/obj/tests/%.o: WARNINGS += -Wno-conversion -Wno-missing-prototypes

# Nothing refers to a test, so some linker flags drop them all, and a suite of none passes.
define link_suite
$(link) $$($(PKG_CONFIG) --libs criterion)
@$@ --list 2>&1 | grep ': [0-9]* test' >/dev/null
endef

$(BUILD)/obj/%.test.o: %.test.sh tests/support/world.h | $(TABLES)
	@mkdir -p $(@D)
	{ echo '#include "support/world.h"'; sed -nE \
		's,^test_(\w+) ?\(\).*,Test($(notdir $*)\, \1) { scenario("$<"\, "\1"); },p' $<; } >$(@:.o=.c)
	$(COMPILE) -c $(@:.o=.c) -o $@

$(BUILD)/tests/suite: $(call object,$(TEST_SOURCES)) $(call scenarios,$(SCENARIOS)) $(CORE)
	$(link_suite)

$(BUILD)/tests/bin/%: tests/programs/%.c
	@mkdir -p $(@D)
	$(CC) $(LANGUAGE) -O2 -Wall $(if $(WERROR),-Werror) -pthread $< -o $@

# Release 0.1.0, from the project's history. Without that, the tests that need it are skipped.
RELEASED = 69d684a
build/released:
	+@if git cat-file -e $(RELEASED) 2>/dev/null; then \
		rm -rf $@-source && mkdir -p $@-source && git archive $(RELEASED) | tar -xC $@-source && \
		$(MAKE) -s -C $@-source install BUILD=build PREFIX=$(CURDIR)/$@ DESTDIR= WERROR= CFLAGS=-O1 && \
		rm -rf $@-source; fi

test-programs: $(BUILD)/tests/suite $(TEST_PROGRAMS) build/released

# Runs a command with the staged installation, and what tests/support/world.h describes.
staged_for_tests = $(staged) sh tests/support/stage.sh $(BUILD)

test: all test-programs
	+@$(staged_for_tests) $(BUILD)/tests/suite $(TEST_FLAGS)

test-sanitized:
	@$(MAKE) --no-print-directory test BUILD=$(BUILD)/sanitized STATIC= CFLAGS='-O1 -g $(SANITIZERS)'

# BENCH=NAME picks tests/bench/NAME.sh.
bench: all test-programs
	+@$(staged_for_tests) bash tests/bench/run $(BENCH)

C_FILES = $(shell find src tests -name '*.[ch]')
SCRIPTS = .ci/run $(shell grep -rlE --exclude='*.seeds' '^\#(!/bin/(ba)?sh|!/usr/bin/env bash| shellcheck shell=)' src tests profiles)

$(BUILD)/tidy/%: %.c .clang-tidy $(BUILD)/obj/%.o
	@mkdir -p $(@D)
	@clang-tidy --quiet $< -- $(LANGUAGE) -Itests $(INCLUDES) >$@ 2>&1 || { cat $@; exit 1; }

# The source files that the launcher links, which is what an auditor reads first.
LINKED = src/cli/launcher/linked.txt

# FILES='src/a.c src/b.c' limits clang-tidy to those.
lint: $(BUILD)/bin/dev-sandbox $(patsubst %.c,$(BUILD)/tidy/%,$(filter %.c,$(or $(FILES),$(C_FILES))))
	clang-format --dry-run -Werror $(C_FILES)
	shellcheck -x $(SCRIPTS)
	sh tests/layers.sh
	sh tests/linked.sh $(BUILD) | diff -u $(LINKED) - || { echo "if that is meant, run 'make linked'"; exit 1; }

linked: $(BUILD)/bin/dev-sandbox
	sh tests/linked.sh $(BUILD) >$(LINKED)

format:
	clang-format -i $(C_FILES)

-include $(wildcard tests/*/*.mk)

# A header that has been removed is no reason to stop.
src/%.h: ;
