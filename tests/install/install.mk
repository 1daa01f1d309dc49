# A staged `make install` for tests/cli/install.bats, and `make check-dist`, which installs from
# the tarball and from a git URL.

CHECK_PACKAGES += g++ libpfm4-dev zsh
CI_PACKAGES    += git

STAGE := $(BUILD)/tests/stage

.PHONY: stage check-dist

# The tests build programs against it, with the flags that it was built with.
stage: all man
	@rm -rf $(STAGE) && $(MAKE) -s install DESTDIR=$(abspath $(STAGE))/root
	@ln -s 'root$(PREFIX)' $(STAGE)/prefix
	@echo '$(CC) $(CFLAGS) $(LDFLAGS)' >$(STAGE)/compiler

check-bats: stage

check-dist: dist
	BUILD=$(abspath $(BUILD)) bats --print-output-on-failure tests/install
