# Release archives and packages; see docs/install.md.

DOCUMENTS := README.md LICENSE $(wildcard CHANGELOG.md docs/*.md)
PRODUCT += $(BUILD)/libexec/dev-sandbox/install-apparmor \
	$(addprefix $(BUILD)/share/doc/dev-sandbox/,$(DOCUMENTS))
RELEASE = dev-sandbox-$(VERSION)

.PHONY: dist deb

$(BUILD)/libexec/dev-sandbox/install-apparmor: src/packaging/install-apparmor
	install -D -m 755 $< $@

$(BUILD)/share/doc/dev-sandbox/%: %
	install -D -m 644 $< $@

dist:
	@mkdir -p $(BUILD)
	@sh src/packaging/dist $(RELEASE) $(BUILD)/$(RELEASE).tar.gz

deb: all
	+@MAKE='$(MAKE)' sh src/packaging/deb $(VERSION) $(BUILD)
