// Spends known times, by its threads' clocks, in several goroutines.
package main

import (
	"runtime"
	"syscall"
	"unsafe"
)

var sink uint64

func threadTime() int64 {
	const threadClock = 3
	var now syscall.Timespec
	syscall.RawSyscall(syscall.SYS_CLOCK_GETTIME, threadClock, uintptr(unsafe.Pointer(&now)), 0)
	return now.Nano()
}

//go:noinline
func step(x uint64) uint64 {
	for i := 0; i < 100000; i++ {
		x = (x^x>>29)*6364136223846793005 + 1
	}
	return x
}

//go:noinline
func burn(milliseconds int64) {
	runtime.LockOSThread()
	for end := threadTime() + milliseconds*1e6; threadTime() < end; {
		sink = step(sink)
	}
}

//go:noinline
func descend(depth int) {
	if depth > 0 {
		descend(depth - 1)
	} else {
		burn(100)
	}
}

//go:noinline
func worker(done chan bool) {
	burn(100)
	done <- true
}

func main() {
	done := make(chan bool)
	go worker(done)
	go worker(done)
	descend(50)
	<-done
	<-done
}
