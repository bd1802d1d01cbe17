# How workers are compiled, and one built apart from the rest. An installation
# has this file alone for its Makefile.
#   make worker BACKEND=FOLDER OUT=FILE [SAMPLED=1] [CPPFLAGS=...] [LDLIBS=...]

CFLAGS ?= -O2 -g

WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes \
    -Wmissing-prototypes -Wformat=2 -Wno-format-nonliteral -Wundef -Wvla \
    -Wno-missing-field-initializers
LANGUAGE := -std=c11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -I.

# These come after CFLAGS, since the figures depend on them. Otherwise the
# compiler deletes malloc and free in pairs, or turns them into calloc; and
# only in a PIE does a function's address tell which library it comes from.
WORKER_FLAGS := -fno-builtin -fno-lto -fno-plt -fPIE -pthread
WORKER_LDFLAGS ?= -pie

WORKLOAD_SOURCES := $(wildcard trees/*.c arrays/*.c harness/workload/*.c)
WORKER_SOURCES := $(WORKLOAD_SOURCES) $(wildcard harness/worker/*.c) \
    $(addprefix harness/base/,error.c latency.c record.c sysfile.c)

.PHONY: worker
ifeq ($(origin BACKEND),command line)
# Paths are the caller's, even with make -C. The shell reads them, since make
# cannot hold a space.
export BACKEND OUT
CALLER := $(PWD)
export CALLER
worker:
	@test -n "$$OUT" || { echo 'name the file to make: make worker BACKEND=FOLDER OUT=FILE' >&2; exit 2; }
	@from_caller() { case $$1 in /*) echo "$$1" ;; *) echo "$$CALLER/$$1" ;; esac; }; \
	folder=$$(from_caller "$$BACKEND"); out=$$(from_caller "$$OUT"); \
	test -f "$$folder/backend.h" || { echo "$$folder has no backend.h; see docs/backends.md" >&2; exit 2; }; \
	set --; for file in "$$folder"/*.c; do \
	    case $${file##*/} in '*.c' | traits.c | tuning.c | advice.c) ;; *) set -- "$$@" "$$file" ;; esac; \
	done; \
	$(CC) $(LANGUAGE) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) $(WORKER_FLAGS) -iquote "$$folder" \
	    -DHEAP_BACKEND='"backend.h"' -DHEAP_SAMPLED=$(if $(SAMPLED),$(SAMPLED),0) $(WORKER_SOURCES) "$$@" \
	    $(if $(filter -static,$(LDFLAGS)),,$(WORKER_LDFLAGS)) $(LDFLAGS) $(LDLIBS) -ldl -o "$$out" && \
	echo "Check it with: gcbench check-worker -- $$out"
else ifeq ($(BUILD),)
worker:
	@echo 'usage: make worker BACKEND=FOLDER OUT=FILE' >&2; exit 2
else
# In a folder of its own, since its compiler is not the driver's.
worker:
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/worker \
	    $(if $(filter -static,$(LDFLAGS)),WORKER_LDFLAGS=) \
	    $(addprefix $(BUILD)/worker/libexec/,worker-malloc worker-malloc-sample)
	@echo "Measure it with --alloc=system:worker=$(BUILD)/worker/libexec/worker-malloc"
endif
