# make fuzz runs each tests/fuzz/NAME.c under libFuzzer, from the seeds in NAME.seeds.
# FUZZERS picks some, and RUNS says how many inputs each gets.
FUZZERS ?= $(basename $(notdir $(wildcard tests/fuzz/*.c)))
RUNS ?= 50000

.PHONY: fuzz fuzz-all

fuzz:
	@$(MAKE) --no-print-directory fuzz-all BUILD=$(BUILD)/fuzz CC=clang \
		CFLAGS='-O1 -g $(SANITIZERS) -fsanitize=fuzzer-no-link'

$(BUILD)/fuzzers/%: $(call object,tests/fuzz/%.c) $(CORE)
	$(link) -fsanitize=fuzzer

fuzz-all: $(FUZZERS:%=$(BUILD)/fuzzers/%)
	@bash tests/fuzz/run $(RUNS) $^
