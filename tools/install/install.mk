# `make install`, `make uninstall` and `make dist`.
# `make install-libevspec` installs the core library alone, which needs no other package.

PKGCONFIGDIR ?= $(LIBDIR)/pkgconfig

BPF_HEADERS := $(wildcard include/evspec/bpf*.h)
LIB_HEADERS := $(filter-out $(BPF_HEADERS),$(wildcard include/evspec/*.h))

BASH_COMPLETION := $(DATADIR)/bash-completion/completions/evsel-tool
ZSH_COMPLETION  := $(DATADIR)/zsh/site-functions/_evsel-tool

# install_library NAME HEADERS
define install_library
install -D -m 644 -t '$(DESTDIR)$(INCLUDEDIR)/evspec' $2
install -D -m 644 -t '$(DESTDIR)$(LIBDIR)' $(BUILD)/$1.a $(BUILD)/$1.so.$(VERSION)
ln -sf $1.so.$(VERSION) '$(DESTDIR)$(LIBDIR)/$1.so.$(SOVERSION)'
ln -sf $1.so.$(VERSION) '$(DESTDIR)$(LIBDIR)/$1.so'
install -d '$(DESTDIR)$(PKGCONFIGDIR)'
sed -e 's|@PREFIX@|$(PREFIX)|; s|@VERSION@|$(VERSION)|' \
	-e 's|@LIBDIR@|$(LIBDIR:$(PREFIX)/%=$${prefix}/%)|' \
	-e 's|@INCLUDEDIR@|$(INCLUDEDIR:$(PREFIX)/%=$${prefix}/%)|' \
	tools/install/$1.pc.in >'$(DESTDIR)$(PKGCONFIGDIR)/$1.pc'
chmod 644 '$(DESTDIR)$(PKGCONFIGDIR)/$1.pc'
endef

# So that programs find a library that root has put into /usr/local/lib.
REFRESH_LOADER = $(if $(DESTDIR),,$(if $(filter /usr/%,$(LIBDIR)),-ldconfig))

.PHONY: install install-libevspec install-man uninstall dist

install-libevspec: libevspec
	$(call install_library,libevspec,$(LIB_HEADERS))
	if [ -f $(BUILD)/tables ]; then install -D -m 644 $(BUILD)/tables '$(DESTDIR)$(TABLES_PATH)'; fi
	$(REFRESH_LOADER)

install-man: man
	for page in $(MAN_PAGES); do \
		install -D -m 644 -t "$(DESTDIR)$(MANDIR)/man$${page##*.}" $$page || exit; done

install: all install-libevspec install-man
	$(call install_library,libevspec-bpf,$(BPF_HEADERS))
	install -D -m 755 -t '$(DESTDIR)$(BINDIR)' $(BUILD)/evsel-tool
	install -D -m 644 tools/install/completion.bash '$(DESTDIR)$(BASH_COMPLETION)'
	install -D -m 644 tools/install/completion.zsh '$(DESTDIR)$(ZSH_COMPLETION)'
	$(REFRESH_LOADER)

uninstall:
	rm -rf '$(DESTDIR)$(INCLUDEDIR)/evspec'
	rm -f '$(DESTDIR)$(BINDIR)/evsel-tool' '$(DESTDIR)$(LIBDIR)'/libevspec{,-bpf}.{a,so,so.*} \
		'$(DESTDIR)$(PKGCONFIGDIR)'/libevspec{,-bpf}.pc '$(DESTDIR)$(TABLES_PATH)' \
		'$(DESTDIR)$(BASH_COMPLETION)' '$(DESTDIR)$(ZSH_COMPLETION)' \
		$(foreach page,$(notdir $(MAN_PAGES)),'$(DESTDIR)$(MANDIR)'/man?/$(page))
uninstall: private SHELL := bash

DIST       := libevspec-$(VERSION)
DIST_FILES := Makefile LICENSE README.md .ci .clang-format .clang-tidy \
	include src lexer grammar tools tests Documentation

# The generated files are copied last, so that none is older than its source.
dist: $(LIB_GENERATED_HEADERS)
	rm -rf $(BUILD)/$(DIST) && mkdir $(BUILD)/$(DIST)
	cp -R $(DIST_FILES) $(BUILD)/$(DIST)
	cp $(BUILD)/gen/*.lex.[ch] $(BUILD)/$(DIST)/lexer
	cp $(BUILD)/gen/*.tab.[ch] $(BUILD)/$(DIST)/grammar
	tar -C $(BUILD) --owner=0 --group=0 --sort=name -czf $(BUILD)/$(DIST).tar.gz $(DIST)
	rm -rf $(BUILD)/$(DIST)
