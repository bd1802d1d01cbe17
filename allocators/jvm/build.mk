# The Java worker, if there is a JDK. Java 8 is what every JVM and dexer reads.
JAVAC ?= $(shell command -v javac)
JAVA_FLAGS := --release 8 -Xlint:all,-options $(if $(filter -Werror,$(CFLAGS)),-Werror)
DEX_TOOLS ?= build/dex-tools
JAVA_SOURCES := $(wildcard allocators/jvm/worker/gcbench/*.java)

ifneq ($(JAVAC),)
$(HELPERS)/worker.jar: $(JAVA_SOURCES)
	@rm -rf $(BUILD)/classes && mkdir -p $(@D) $(BUILD)/classes && echo "LINK $@"
	$(SAY)$(JAVAC) $(JAVA_FLAGS) -d $(BUILD)/classes $^
	$(SAY)$(dir $(realpath $(shell command -v $(JAVAC))))jar cfe $@ gcbench.Main -C $(BUILD)/classes .
PROGRAMS += $(HELPERS)/worker.jar

.PHONY: dex
dex: $(HELPERS)/worker.dex
$(HELPERS)/worker.dex: $(HELPERS)/worker.jar scripts/dex.sh
	scripts/dex.sh $(BUILD)/classes $@ $(DEX_TOOLS)
else
dex:
	@echo 'a dex needs a JDK: install default-jdk-headless' >&2; exit 1
endif
