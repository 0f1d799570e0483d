# Each of these builds the whole program once more. They need Debian.
.PHONY: test-packages test-dist test-deb test-cross

test-packages: test-dist test-deb test-cross

test-dist test-deb: test-%: test-programs
	+@sh tests/packaging/install $* $(abspath $(BUILD))

test-cross:
	+@sh tests/packaging/cross $(abspath $(BUILD))/aarch64
