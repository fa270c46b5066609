# Compiles Seam's own base library, two files at a time.
VPATH = $(SOURCE)/src/command/base
CFLAGS = -O2 -D_GNU_SOURCE -I$(SOURCE)/src/command -I$(SOURCE)/include

all: $(patsubst %.c,%.o,$(notdir $(wildcard $(VPATH)/*.c)))
