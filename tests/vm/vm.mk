# `make check-vm`: the live tests under Debian's kernels in QEMU. It needs root.
#   VM_KERNELS  any of 6.1, 6.12 and arm64
#   VM_TESTS    the bats files: those of tests/vm boot arm64 themselves, the rest run in x86-64
#   VM_CACHE    where the kernels are kept

CI_PACKAGES += qemu-system-x86 qemu-system-arm qemu-system-common cpio \
	gcc-aarch64-linux-gnu libc6-dev-arm64-cross

VM_KERNELS ?= 6.1 6.12 arm64
VM_TESTS   ?= $(wildcard tests/live/*.bats tests/vm/*.bats)
VM_CACHE   ?= build/kernels

VM_ENV       = BUILD=$(abspath $(BUILD)) VM_CACHE=$(abspath $(VM_CACHE))
VM_X86_TESTS = $(filter-out tests/vm/%,$(VM_TESTS))
VM_ARM_TESTS = $(filter tests/vm/%,$(VM_TESTS))

.PHONY: check-vm check-vm-6.1 check-vm-6.12 check-vm-arm64
check-vm: $(VM_KERNELS:%=check-vm-%)

check-vm-6.1 check-vm-6.12: check-vm-%: check-build
	$(if $(VM_X86_TESTS),$(VM_ENV) tests/vm/run-live $* $(VM_X86_TESTS))

check-vm-arm64: check-build
	@mkdir -p $(BUILD)/vm
	$(if $(VM_ARM_TESTS),$(VM_ENV) bash -o pipefail -c \
		'bats --tap --print-output-on-failure $(VM_ARM_TESTS) | tee $(BUILD)/vm/arm64.tap')
