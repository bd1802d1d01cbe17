# Installing, and the source archive.

INSTALLED_HELPERS := $(DESTDIR)$(PREFIX)/libexec/gcbench
INSTALLED_DOCS := $(DESTDIR)$(PREFIX)/share/doc/gcbench
INSTALLED_SOURCES := $(DESTDIR)$(PREFIX)/share/gcbench
INSTALLED_MAN := $(DESTDIR)$(PREFIX)/share/man/man1/gcbench.1
INSTALLED_COMPLETION := $(DESTDIR)$(PREFIX)/share/bash-completion/completions/gcbench

# What a worker is built from, and the backends to learn from.
KIT_FILES := $(WORKER_SOURCES) $(wildcard $(addsuffix /*.h,allocators arrays trees \
    harness/base harness/worker harness/workload) allocators/copying/* allocators/tlsf/*)

install: all
	install -d '$(DESTDIR)$(PREFIX)/bin' '$(INSTALLED_HELPERS)' \
	    '$(INSTALLED_DOCS)/docs' '$(INSTALLED_DOCS)/results'
	install -m 755 $(BUILD)/gcbench '$(DESTDIR)$(PREFIX)/bin/'
	install -m 755 $(filter-out %.jar,$(PROGRAMS)) '$(INSTALLED_HELPERS)/'
	$(if $(filter %.jar,$(PROGRAMS)),install -m 644 $(filter %.jar,$(PROGRAMS)) '$(INSTALLED_HELPERS)/')
	install -D -m 644 -t '$(INSTALLED_HELPERS)/programs' $(SUITE_FILES)
	install -m 644 README.md CHANGELOG.md '$(INSTALLED_DOCS)/'
	install -m 644 docs/*.md docs/*.json docs/*.png '$(INSTALLED_DOCS)/docs/'
	cp -r docs/examples '$(INSTALLED_DOCS)/docs/'
	install -m 644 results/*.md '$(INSTALLED_DOCS)/results/'
	install -D -m 644 mk/worker.mk '$(INSTALLED_SOURCES)/Makefile'
	cp --parents $(KIT_FILES) '$(INSTALLED_SOURCES)/'
	chmod -R a+rX '$(INSTALLED_SOURCES)' '$(INSTALLED_DOCS)'
	install -D -m 644 docs/gcbench.1 '$(INSTALLED_MAN)'
	install -D -m 644 docs/gcbench.bash '$(INSTALLED_COMPLETION)'

uninstall:
	rm -f '$(DESTDIR)$(PREFIX)/bin/gcbench' '$(INSTALLED_MAN)' '$(INSTALLED_COMPLETION)'
	rm -rf '$(INSTALLED_HELPERS)' '$(INSTALLED_SOURCES)' '$(INSTALLED_DOCS)'

.PHONY: bundle deb
bundle:
	+@MAKE='$(MAKE)' scripts/bundle.sh '$(ARCH)' $(BUILD) $(VERSION)

DIST_FILES := $(wildcard .ci .clang-format .clang-tidy .gitignore Makefile \
    CHANGELOG.md README.md allocators arrays debian docs harness mk programs results scripts tests trees)

dist:
	@mkdir -p $(BUILD)
	tar -czf $(BUILD)/gcbench-$(VERSION).tar.gz --owner=0 --group=0 --sort=name \
	    --transform='s,^,gcbench-$(VERSION)/,' $(DIST_FILES)

deb: dist
	+@scripts/deb.sh $(BUILD) $(VERSION)
