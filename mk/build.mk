# The driver and the workers.

COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP
SAY := $(if $(V),,@)

HELPERS := $(BUILD)/libexec
# Of a backend's folder, the driver gets these files, and its workers the rest.
# What is preloaded into users' programs is in its folder preload/.
TRAIT_SOURCES := $(wildcard $(addprefix allocators/*/,traits.c advice.c tuning.c log.c flags.c))
DRIVER_SOURCES := $(filter-out $(WORKLOAD_SOURCES) \
    $(addprefix harness/,worker/% checker/% launcher/% preload/% witness/% symbols/%), \
    $(wildcard allocators/*.c harness/*/*.c harness/*/*/*.c harness/*/*/*/*.c)) $(TRAIT_SOURCES)

DRIVER_CFLAGS := $(shell $(PKG_CONFIG) --cflags jansson gsl 2>/dev/null) \
    -DBUILD_FLAGS='"$(subst ",,$(subst ',,$(CFLAGS)))"'
DRIVER_LIBS ?= $(shell $(PKG_CONFIG) --libs jansson gsl 2>/dev/null)

# A backend is a folder with a backend.h. Its build.mk, if it has one, may set
# NAME_CFLAGS and NAME_LIBS, and add NAME to ABSENT_BACKENDS.
include $(wildcard allocators/*/build.mk)
BACKENDS := $(filter-out $(ABSENT_BACKENDS), \
    $(patsubst allocators/%/backend.h,%,$(wildcard allocators/*/backend.h)))

# The musl worker is static. A cross build must name its own compiler for it.
ifeq ($(origin CC),default)
MUSL_CC ?= $(shell command -v musl-gcc)
endif

# Objects depend on this file, so that other flags never meet stale objects.
FLAGS_STAMP := $(BUILD)/flags
FLAGS_NOW := $(COMPILE) $(WORKER_FLAGS) $(LDFLAGS) $(DRIVER_SANITIZE) $(PRELOAD_CC)
$(FLAGS_STAMP): FORCE
	@mkdir -p $(@D)
	@printf '%s\n' '$(subst ','\'',$(FLAGS_NOW))' >$@.new
	@if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; fi
.PHONY: FORCE libraries

# $(call worker_rules,NAME,BACKEND,FLAGS)
define worker_rules
$(1)_OBJECTS := $(patsubst %.c,$(BUILD)/obj/$(1)/%.o,$(WORKER_SOURCES) \
    $(filter-out $(TRAIT_SOURCES),$(wildcard allocators/$(2)/*.c)))
$(BUILD)/obj/$(1)/%.o: %.c $(FLAGS_STAMP)
	@mkdir -p $$(@D)
	$(SAY)$$(COMPILE) $(WORKER_FLAGS) $($(2)_CFLAGS) $(3) \
	    -DHEAP_BACKEND='"allocators/$(2)/backend.h"' -c $$< -o $$@
$(HELPERS)/worker-$(1): $$($(1)_OBJECTS)
	@mkdir -p $$(@D) && echo "LINK $$@"
	$(SAY)$$(CC) $$(CFLAGS) $(WORKER_FLAGS) $$(WORKER_LDFLAGS) $$(LDFLAGS) $$^ $($(2)_LIBS) -ldl -o $$@
PROGRAMS += $(HELPERS)/worker-$(1)
-include $$($(1)_OBJECTS:.o=.d)
endef
$(foreach backend,$(BACKENDS), \
    $(eval $(call worker_rules,$(backend),$(backend))) \
    $(eval $(call worker_rules,$(backend)-sample,$(backend),-DHEAP_SAMPLED=1)))

ifneq ($(MUSL_CC),)
$(eval $(call worker_rules,musl,malloc))
$(eval $(call worker_rules,musl-sample,malloc,-DHEAP_SAMPLED=1))
MUSL_TARGETS := $(musl_OBJECTS) $(musl-sample_OBJECTS) $(HELPERS)/worker-musl $(HELPERS)/worker-musl-sample
$(MUSL_TARGETS): private override CC := $(MUSL_CC)
$(MUSL_TARGETS): private override CPPFLAGS :=
$(MUSL_TARGETS): private override WORKER_LDFLAGS := -static
endif

# For users' programs. What is preloaded shows only the symbols that it replaces.
$(HELPERS)/launcher: $(wildcard harness/launcher/*.[ch]) \
    $(addprefix harness/base/,family.c fingerprint.c memory.c record.c sysfile.c text.c) \
    $(wildcard harness/base/*.h) $(FLAGS_STAMP)
	@mkdir -p $(@D) && echo "LINK $@"
	$(SAY)$(filter-out -MMD -MP,$(COMPILE)) $(HELPER_LDFLAGS) $(LDFLAGS) $(filter %.c,$^) -pthread -o $@

$(HELPERS)/checker: $(wildcard harness/checker/*.[ch]) $(addprefix harness/base/,record.c sysfile.c) \
    $(wildcard harness/base/*.h) $(FLAGS_STAMP)
	@mkdir -p $(@D) && echo "LINK $@"
	$(SAY)$(filter-out -MMD -MP,$(COMPILE)) -fno-builtin $(LDFLAGS) $(filter %.c,$^) -pthread -ldl -o $@

# A bundle builds these against an older C library than the rest. musl-gcc leaves
# out the table by which a stack is unwound, unless it is asked for. Without -O2,
# the witness's dlopen would not end in a jump.
PRELOAD_CC ?= $(CC)
LINK_PRELOADED = @mkdir -p $(@D) && echo "LINK $@" && $(PRELOAD_CC) $(LANGUAGE) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) \
    -O2 -fPIC -shared -fvisibility=hidden -fno-builtin -fno-lto -static-libgcc -pthread $(LDFLAGS) \
    $(filter %.c,$^) $(call find_object,$(PRELOAD_CC)) -Wl,--eh-frame-hdr,--no-as-needed -ldl -o $@
PRELOAD_HEADERS := $(wildcard allocators/*.h allocators/*/preload/*.h harness/base/*.h harness/preload/*.h) $(FLAGS_STAMP)
find_object = $(shell echo 'DLFO_STRUCT_HAS_EH_DBASE' | $(1) -D_GNU_SOURCE -include dlfcn.h -E -P - | tail -n 1 | \
    grep -q DLFO && echo harness/preload/find_object.c)

preloaded = $(addprefix harness/preload/,$(1)) $(PRELOAD_HEADERS)
TRACKER_SOURCES := tracker.c operators.c map_hooks.c page_table.c sampler.c tables.c unwinding.c

$(HELPERS)/witness.so $(HELPERS)/witness-musl.so: $(wildcard harness/witness/*.[ch] allocators/*/preload/listener.c) $(PRELOAD_HEADERS)
	$(LINK_PRELOADED)

$(HELPERS)/tracker.so $(HELPERS)/tracker-musl.so: $(call preloaded,$(TRACKER_SOURCES))
	$(LINK_PRELOADED) -fno-plt

$(HELPERS)/recorder.so $(HELPERS)/recorder-musl.so: $(call preloaded,recorder.c operators.c)
	$(LINK_PRELOADED)

$(HELPERS)/trimmer.so: $(call preloaded,trimmer.c)
	$(LINK_PRELOADED)

$(HELPERS)/forwarder-mi_.so: $(call preloaded,forwarder.c)
	$(LINK_PRELOADED) -fno-plt

$(HELPERS)/tracker-%.so: allocators/%/preload/tracker.c harness/witness/mailbox_send.c $(call preloaded,$(TRACKER_SOURCES))
	$(LINK_PRELOADED) -fno-plt $($*_CFLAGS)

$(HELPERS)/trimmer-%.so: allocators/%/preload/trimmer.c $(PRELOAD_HEADERS)
	$(LINK_PRELOADED) -fno-plt $($*_CFLAGS)

$(HELPERS)/quiet-%.so: allocators/%/preload/quiet.c $(PRELOAD_HEADERS)
	$(LINK_PRELOADED)

$(HELPERS)/entries-%-musl.so: allocators/malloc/entries/%.c $(PRELOAD_HEADERS)
	$(LINK_PRELOADED) -Wl,-Bsymbolic-functions

$(HELPERS)/entries-%.so: allocators/malloc/entries/%.c $(PRELOAD_HEADERS)
	$(LINK_PRELOADED) -Wl,-Bsymbolic-functions

# $(call backend_helpers,NAME,BACKENDS)
backend_helpers = $(patsubst allocators/%/preload/$(1).c,$(1)-%.so,$(wildcard $(2:%=allocators/%/preload/$(1).c)))
BACKEND_HELPERS := $(call backend_helpers,tracker,$(BACKENDS)) $(call backend_helpers,trimmer,$(BACKENDS)) \
    $(call backend_helpers,quiet,*)
PRELOADS := witness recorder tracker \
    $(patsubst allocators/malloc/entries/%.c,entries-%,$(wildcard allocators/malloc/entries/*.c))
PROGRAMS += $(addprefix $(HELPERS)/,checker launcher trimmer.so forwarder-mi_.so $(PRELOADS:=.so) $(BACKEND_HELPERS))

ifneq ($(MUSL_CC),)
MUSL_PRELOADS := $(PRELOADS:%=$(HELPERS)/%-musl.so)
$(MUSL_PRELOADS): private override PRELOAD_CC := $(MUSL_CC)
$(MUSL_PRELOADS): private override CPPFLAGS :=
PROGRAMS += $(MUSL_PRELOADS)
endif

# Without libdw, the sites of a leak are given as modules and offsets.
SYMBOL_LIBS := $(shell $(PKG_CONFIG) --libs libdw 2>/dev/null)
ifneq ($(SYMBOL_LIBS),)
$(HELPERS)/symbolizer: $(wildcard harness/symbols/*.[ch]) $(addprefix harness/base/,memory.c text.c) \
    $(wildcard harness/base/*.h) $(FLAGS_STAMP)
	@mkdir -p $(@D) && echo "LINK $@"
	$(SAY)$(filter-out -MMD -MP,$(COMPILE)) $(LDFLAGS) $(filter %.c,$^) $(SYMBOL_LIBS) -l:libstdc++.so.6 -o $@
PROGRAMS += $(HELPERS)/symbolizer
endif

# The driver reads the workloads' tables, so it links them; it never runs them.
DRIVER_OBJECTS := $(DRIVER_SOURCES:%.c=$(BUILD)/obj/driver/%.o) \
    $(patsubst %.c,$(BUILD)/obj/pool/%.o,$(WORKLOAD_SOURCES) allocators/pool/backend.c)
-include $(DRIVER_OBJECTS:.o=.d)

libraries:
	@test -n '$(DRIVER_LIBS)' || { echo 'gcbench needs pkg-config, jansson and GSL: run make deps' >&2; exit 1; }

$(BUILD)/obj/driver/%.o: %.c $(FLAGS_STAMP) | libraries
	@mkdir -p $(@D)
	$(SAY)$(COMPILE) $(DRIVER_CFLAGS) $(DRIVER_SANITIZE) -c $< -o $@

$(BUILD)/gcbench: $(DRIVER_OBJECTS)
	@echo "LINK $@"
	$(SAY)$(CC) $(CFLAGS) $(DRIVER_SANITIZE) $(DRIVER_LDFLAGS) $(LDFLAGS) $^ $(DRIVER_LIBS) -pthread -lm -o $@

SUITE_FILES := $(addprefix $(HELPERS)/,$(wildcard programs/*))

$(HELPERS)/programs/%: programs/%
	$(SAY)install -D -m 644 $< $@

all: $(BUILD)/gcbench $(PROGRAMS) $(SUITE_FILES)
ifeq ($(BUILD),build)
	@ln -sf build/gcbench gcbench
endif
