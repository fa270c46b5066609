// Spends known times in C and in Go.
package main

/*
#cgo CFLAGS: -fno-omit-frame-pointer
#include <time.h>

static long cpu_now(void) {
	struct timespec now;
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

__attribute__((noinline)) void in_c(void) {
	for (long end = cpu_now() + 200; cpu_now() < end;) {
		for (volatile int i = 0; i < 100000; i++) {
		}
	}
}
*/
import "C"

import "runtime"

var sink int

//go:noinline
func inGo() {
	for end := C.cpu_now() + 100; C.cpu_now() < end; {
		for i := 0; i < 500000; i++ {
			sink += i
		}
	}
}

func main() {
	runtime.LockOSThread()
	C.in_c()
	inGo()
}
