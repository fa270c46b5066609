// A library for C, which spends known times in Go and back in its host's C.
package main

/*
static void call(void *function) { ((void (*)(void))function)(); }
*/
import "C"

import "unsafe"

//export Serve
func Serve(callback unsafe.Pointer) {
	done := make(chan bool)
	go worker(done)
	descend(5)
	C.call(callback)
	<-done
}
