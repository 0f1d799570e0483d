# make test-vite: hot reload through a dev URL, with the real Vite from npm.

.PHONY: test-vite

$(BUILD)/vite/installed: tests/web/web.mk
	umask 022 && npm install --prefix $(abspath $(@D)) --ignore-scripts --no-audit --no-fund \
		--loglevel error vite@8.3.4
	touch $@

test-vite: all test-programs $(BUILD)/vite/installed
	+@$(staged_for_tests) sh -ec 'cp -R "$$0" "$$STAGE"; exec "$$@"' $(BUILD)/vite \
		$(BUILD)/tests/suite --filter 'web_browser/vite*'
