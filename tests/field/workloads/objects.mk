# Compiles Seam's own base library, two files at a time.
VPATH = $(SOURCE)/src/base
CFLAGS = -O2 -D_GNU_SOURCE -I$(SOURCE)/src -I$(SOURCE)/include

all: $(patsubst %.c,%.o,$(notdir $(wildcard $(VPATH)/*.c)))
