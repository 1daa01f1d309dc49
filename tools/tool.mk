# evsel-tool. It holds its own copy of our libraries, so that it runs from wherever it is put.

BUILD_PACKAGES += libdw-dev libtraceevent-dev libzstd-dev libjson-c-dev

TOOL_MODULES := $(BPF_MODULES) libdw libtraceevent libzstd json-c
TOOL_NEEDS   := module:libdw:libdw-dev module:libtraceevent:libtraceevent-dev \
	module:libzstd:libzstd-dev module:json-c:libjson-c-dev
TOOL_SOURCES := $(wildcard tools/*.c tools/*/*.c)
TOOL_OBJECTS := $(call objects,$(TOOL_SOURCES))
TOOL_FLAGS = -fno-math-errno -iquote tools $(call pkg_cflags,$(TOOL_MODULES))
# Each shared library adds to the start of every run, most of which is theirs. A packager who wants
# them all shared sets STATIC_LIBRARIES to nothing.
STATIC_LIBRARIES ?= bpf zstd json-c
TOOL_LIBS  = $(foreach flag,$(call pkg_libs,$(TOOL_MODULES)),\
	$(if $(filter $(STATIC_LIBRARIES:%=-l%),$(flag)),$(flag:-l%=-l:lib%.a),$(flag))) -lm

$(TOOL_OBJECTS): PART_FLAGS = $(TOOL_FLAGS)
$(TOOL_OBJECTS): | needs

.PHONY: needs
needs: | $(AFTER_DEPS)
	@$(call need,program:$(PKG_CONFIG):pkg-config $(LIB_NEEDS) $(BPF_NEEDS) $(TOOL_NEEDS))

$(BUILD)/evsel-tool: $(TOOL_OBJECTS) $(BUILD)/libevspec-bpf.a $(BUILD)/libevspec.a
	$(call say,LINK)$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ -Wl,--as-needed $(TOOL_LIBS)

all: $(BUILD)/evsel-tool
