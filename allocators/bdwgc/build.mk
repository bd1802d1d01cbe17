bdwgc_CFLAGS := $(shell $(PKG_CONFIG) --cflags bdw-gc 2>/dev/null)
bdwgc_LIBS := $(shell $(PKG_CONFIG) --libs bdw-gc 2>/dev/null)
ifeq ($(bdwgc_LIBS),)
ABSENT_BACKENDS += bdwgc
endif
