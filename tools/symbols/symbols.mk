# The demangler is LLVM's: its licence suits ours, and it knows Rust. It and what it needs of the
# C++ runtime are linked statically, since loading libstdc++.so would slow every subcommand's start.

BUILD_PACKAGES += llvm-dev

LLVM_CONFIG ?= llvm-config
DEMANGLER   := $(BUILD)/obj/tools/symbols/demangle_llvm.o

TOOL_NEEDS += program:$(LLVM_CONFIG):llvm-dev
TOOL_LIBS  += $(shell $(LLVM_CONFIG) --libdir)/libLLVMDemangle.a -l:libstdc++.a -static-libgcc \
	-Wl,--gc-sections

$(DEMANGLER): tools/symbols/demangle_llvm.cc tools/symbols/demangle.h | needs
	@mkdir -p $(@D)
	$(call say,CXX)$(CLANG) -std=c++17 -O2 -fPIC -fno-exceptions -Wall -Wextra -Itools \
		-isystem $(shell $(LLVM_CONFIG) --includedir) $(if $(WERROR),-Werror) -c -o $@ $<

$(BUILD)/evsel-tool $(BUILD)/tests/internals.a: $(DEMANGLER)
