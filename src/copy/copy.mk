PRODUCT += $(BUILD)/share/dev-sandbox/commits.sh

$(BUILD)/share/dev-sandbox/commits.sh: src/copy/commits.sh
	install -D -m 644 $< $@
