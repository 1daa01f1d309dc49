# evsel-tool. It holds its own copy of our libraries, so that it runs from wherever it is put.

BUILD_PACKAGES += libdw-dev libtraceevent-dev libzstd-dev libjson-c-dev

TOOL_MODULES := $(BPF_MODULES) libdw libtraceevent libzstd json-c
TOOL_NEEDS   := module:libdw:libdw-dev module:libtraceevent:libtraceevent-dev \
	module:libzstd:libzstd-dev module:json-c:libjson-c-dev
TOOL_SOURCES := $(wildcard tools/*.c tools/*/*.c)
TOOL_OBJECTS := $(call objects,$(TOOL_SOURCES))
TOOL_FLAGS = -fno-math-errno -iquote tools $(call pkg_cflags,$(TOOL_MODULES))
TOOL_LIBS  = $(call pkg_libs,$(TOOL_MODULES)) -lm

# Loading shared libraries is most of the start of every run. A packager who wants them all shared
# sets STATIC_LIBRARIES to nothing.
STATIC_LIBRARIES ?= bpf zstd json-c
make_static = $(if $(filter $(STATIC_LIBRARIES:%=-l%),$1),$(1:-l%=-l:lib%.a),$1)

$(TOOL_OBJECTS): PART_FLAGS = $(TOOL_FLAGS)
$(TOOL_OBJECTS): | needs

.PHONY: needs
needs: | $(AFTER_DEPS)
	@$(call need,program:$(PKG_CONFIG):pkg-config $(LIB_NEEDS) $(BPF_NEEDS) $(TOOL_NEEDS))

# With -z now, the forked child does not look up the symbols that it calls all over again.
$(BUILD)/evsel-tool: $(TOOL_OBJECTS) $(BUILD)/libevspec-bpf.a $(BUILD)/libevspec.a
	$(call say,LINK)$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ -Wl,--as-needed,-z,now \
		$(foreach flag,$(TOOL_LIBS),$(call make_static,$(flag)))

all: $(BUILD)/evsel-tool
