# Tests, checks and benchmarks.

.PHONY: test test-wide test-all test-board test-debian test-drivers test-programs test-sanitized fuzz fuzzers bench lint format

# All of the driver but its commands, for tests to link.
LIBRARY_OBJECTS := $(filter-out $(BUILD)/obj/driver/harness/cli/%,$(DRIVER_OBJECTS))
LINK_WITH_DRIVER = $(COMPILE) $(DRIVER_CFLAGS) $(DRIVER_SANITIZE) $(LDFLAGS) \
    $(filter %.c %.o,$^) $(DRIVER_LIBS) -pthread -lm -o $@

UNIT_TESTS := $(patsubst tests/%.c,$(BUILD)/%,$(wildcard tests/unit/*.c))
MOCKS := $(patsubst tests/%.c,$(BUILD)/%.so,$(wildcard tests/mocks/*.c))
HELPER_PROGRAMS := $(patsubst tests/%.c,$(BUILD)/%,$(wildcard tests/programs/*.c))
BENCH_PROGRAMS := $(addprefix $(BUILD)/bench/,plain-malloc plain-gc judge reading savings)
-include $(UNIT_TESTS:=.d) $(MOCKS:.so=.d) $(HELPER_PROGRAMS:=.d) $(BENCH_PROGRAMS:=.d)

$(BUILD)/unit/%: tests/unit/%.c $(LIBRARY_OBJECTS)
	@mkdir -p $(@D)
	$(SAY)$(LINK_WITH_DRIVER) -lcmocka

$(BUILD)/unit/tlsf: $(BUILD)/obj/driver/allocators/tlsf/tlsf.o

$(BUILD)/mocks/%.so: tests/mocks/%.c $(FLAGS_STAMP)
	@mkdir -p $(@D)
	$(SAY)$(COMPILE) -fno-builtin -fPIC -shared $< -ldl -o $@

# Programs for gcbench to measure, and tools of the tests.
$(BUILD)/programs/%: tests/programs/%.c $(FLAGS_STAMP)
	@mkdir -p $(@D)
	$(SAY)$(COMPILE) -g -fno-builtin -pthread $< -ldl $(if $(filter gc_%,$*),$(bdwgc_CFLAGS) $(bdwgc_LIBS)) -o $@

$(BUILD)/bench/plain-malloc: tests/bench/plain.c $(FLAGS_STAMP)
	@mkdir -p $(@D)
	$(SAY)$(COMPILE) $(WORKER_FLAGS) $< -o $@

$(BUILD)/bench/plain-gc: tests/bench/plain.c $(FLAGS_STAMP)
	@mkdir -p $(@D)
	$(SAY)$(COMPILE) $(WORKER_FLAGS) -DPLAIN_GC $(bdwgc_CFLAGS) $< $(bdwgc_LIBS) -o $@

$(BUILD)/bench/%: tests/bench/%.c $(LIBRARY_OBJECTS)
	@mkdir -p $(@D)
	$(SAY)$(LINK_WITH_DRIVER)

test-programs: all $(UNIT_TESTS) $(MOCKS) $(HELPER_PROGRAMS) $(BENCH_PROGRAMS)

test: test-programs
	@tests/run.sh $(BUILD) quick $(TESTS)

# Those that need a browser, an emulator, a server, another build or more time.
test-wide: test-programs
	@tests/run.sh $(BUILD) wide $(TESTS)

test-all: test
	@tests/run.sh $(BUILD) wide

# On Debian's 32-bit ARM kernel under qemu, with this little memory.
BOARD_MB ?= 128 64
test-board: all
	@scripts/deps.sh test board
	+@$(MAKE) --no-print-directory -s bundle ARCH=armhf
	@tests/board/run.sh $(BUILD) $(BUILD)/gcbench-$(VERSION)-armhf.tar.gz $(BOARD_MB)

# The README's two commands, in a new Debian that debootstrap makes. It needs root.
DEBIAN_SUITE ?= trixie
test-debian: dist
	@[ "$$(id -u)" -ne 0 ] || scripts/deps.sh debootstrap debian-archive-keyring
	@tests/debian/run.sh $(DEBIAN_SUITE) $(BUILD)/gcbench-$(VERSION).tar.gz

# On a driver built with ASan and UBSan. Workers stay plain, since ASan replaces
# malloc; tests/cli/compilers.bats sanitizes them apart.
test-sanitized: test-programs
	@$(MAKE) --no-print-directory test-drivers BUILD=$(BUILD)/sanitized \
	    DRIVER_SANITIZE='-fsanitize=address,undefined -fno-sanitize-recover=all'
	@cp -a $(addprefix $(BUILD)/,libexec mocks programs bench) $(BUILD)/sanitized/
	@tests/run.sh $(BUILD)/sanitized sanitized $(TESTS)

test-drivers: $(BUILD)/gcbench $(UNIT_TESTS)

FUZZ_SECONDS ?= 60
FUZZERS := $(patsubst tests/%.c,$(BUILD)/%,$(wildcard tests/fuzz/*.c))

$(BUILD)/fuzz/%: tests/fuzz/%.c $(LIBRARY_OBJECTS)
	@mkdir -p $(@D)
	$(SAY)$(LINK_WITH_DRIVER) -fsanitize=fuzzer

fuzzers: $(FUZZERS)

fuzz:
	@$(MAKE) --no-print-directory fuzzers CC=clang BUILD=$(BUILD)/fuzzing CFLAGS='-O1 -g -Werror' \
	    DRIVER_SANITIZE='-fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all'
	@tests/fuzz/run.sh $(BUILD)/fuzzing $(FUZZ_SECONDS)

bench: test-programs
	@tests/bench/run.sh $(BUILD) $(SECTIONS)

lint:
	@scripts/lint.sh $(LANGUAGE) $(WARNINGS) $(DRIVER_CFLAGS)

format:
	clang-format -i $$(find allocators arrays docs harness tests trees -name '*.[ch]' -o -name '*.cpp')

.PHONY: results generated
results: all
	scripts/results.sh $(BUILD)

# Kept in the tree, since a cross build cannot run its driver.
generated: all
	$(BUILD)/gcbench generate schema >docs/result.schema.json
	$(BUILD)/gcbench generate man >docs/gcbench.1
	$(BUILD)/gcbench generate bash >docs/gcbench.bash
