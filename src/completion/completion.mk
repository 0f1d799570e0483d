# The manual pages and the shells' completions, with their lists filled in from the tables.

REFERENCE = $(BUILD)/obj/reference
REFERENCE_SOURCES = $(wildcard src/completion/*.c) src/base/memory.c src/base/text.c \
	src/cli/verbs.c src/config/keys.c src/config/options.c src/config/quote.c
FRAGMENTS := $(sort $(wildcard profiles/with/*.ini))

BASH_COMPLETIONS = $(addprefix $(BUILD)/share/bash-completion/completions/,$(COMMAND_NAMES))
FISH_COMPLETIONS = $(COMMAND_NAMES:%=$(BUILD)/share/fish/vendor_completions.d/%.fish)
ZSH_COMPLETION = $(BUILD)/share/zsh/site-functions/_dev-sandbox
MANUAL = $(BUILD)/share/man/man1/dev-sandbox.1 $(BUILD)/share/man/man5/dev-sandbox.5
COMMAND_NAMES = dev-sandbox $(AGENTS:%=dev-sandbox-%)

PRODUCT += $(BASH_COMPLETIONS) $(FISH_COMPLETIONS) $(ZSH_COMPLETION) $(MANUAL)

# Of the files that hold the tables it needs only those, so the rest is dropped unresolved.
$(REFERENCE): $(REFERENCE_SOURCES) $(TABLES) $(KEY_ROWS) $(COMMAND_ROWS) \
		$(wildcard src/completion/*.h src/config/*.h src/cli/verbs.h)
	@mkdir -p $(@D)
	$(CC_FOR_BUILD) $(LANGUAGE) $(WARNINGS) -ffunction-sections -Wl,--gc-sections \
		$(REFERENCE_SOURCES) -o $@

define complete
@mkdir -p $(@D)
$(REFERENCE) <$< >$@
endef

$(BASH_COMPLETIONS): src/completion/dev-sandbox.bash $(REFERENCE)
	$(complete)

$(FISH_COMPLETIONS): src/completion/dev-sandbox.fish $(REFERENCE)
	$(complete)

$(ZSH_COMPLETION): src/completion/dev-sandbox.zsh $(REFERENCE)
	$(complete)

$(BUILD)/obj/%.scd: docs/man/%.scd $(REFERENCE) $(FRAGMENTS)
	$(REFERENCE) $(FRAGMENTS) <$< >$@

$(BUILD)/share/man/man1/dev-sandbox.1: $(BUILD)/obj/dev-sandbox.1.scd
$(BUILD)/share/man/man5/dev-sandbox.5: $(BUILD)/obj/dev-sandbox.5.scd
$(MANUAL):
	@mkdir -p $(@D)
	scdoc <$< >$@
