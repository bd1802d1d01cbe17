# make deps run    install what is needed, then compare the allocators
# make deps test   install what is needed, then run the tests
# docs/contributing.md describes the other targets.

BUILD ?= build
PREFIX ?= /usr/local
PKG_CONFIG ?= pkg-config
VERSION := $(shell sed -n 's/.*GCBENCH_VERSION "\(.*\)"/\1/p' harness/base/common.h)

.PHONY: all deps run install uninstall dist clean
.DELETE_ON_ERROR:

ifneq ($(and $(filter deps,$(MAKECMDGOALS)),$(filter-out deps,$(MAKECMDGOALS))),)
# What can be built is only known once the packages are there.
LATER := $(filter-out deps,$(MAKECMDGOALS))
.PHONY: $(LATER) after-deps
$(LATER): after-deps ; @:
after-deps: deps
	@$(MAKE) --no-print-directory $(LATER)
else
all:
include mk/worker.mk mk/build.mk mk/install.mk mk/test.mk

run: all
	$(BUILD)/gcbench $(ARGS)

clean:
	rm -rf $(BUILD) gcbench
endif

deps:
	@scripts/deps.sh build $(if $(filter test% bench fuzz,$(MAKECMDGOALS)),test) \
	    $(if $(filter test-% bench fuzz,$(MAKECMDGOALS)),wide) \
	    $(if $(filter bench,$(MAKECMDGOALS)),memcached libmemcached-tools) \
	    $(filter deb,$(MAKECMDGOALS)) \
	    $(if $(filter lint,$(MAKECMDGOALS)),test lint)
