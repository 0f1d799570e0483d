# The suite on Debian's own kernel, under QEMU. TESTS='suite/*' picks some.
# VM_ACCEL=kvm is much faster where it works.
# VM_KERNEL names a directory in which a linux-image package has been unpacked.
VM_KERNEL ?= $(BUILD)/vm/kernel

.PHONY: test-vm

$(BUILD)/vm/kernel:
	@sh tests/vm/fetch-kernel $@

test-vm: all test-programs | $(VM_KERNEL)
	+@$(staged_for_tests) sh tests/vm/run $(VM_KERNEL) $(BUILD)/tests/suite $(TEST_FLAGS)
