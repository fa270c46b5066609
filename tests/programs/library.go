// A library whose goroutines are preempted by signals, and recover from a fault.
package main

import "C"
import "runtime"

var sink uint64

func spin(recovered chan bool, nowhere *uint64) {
	defer func() { recovered <- recover() != nil }()
	state := uint64(1)
	for i := 0; i < 150000000; i++ {
		state = (state^state>>29)*6364136223846793005 + 1
	}
	sink = state + *nowhere
}

//export Work
func Work() C.int {
	recovered := make(chan bool, 2)
	go spin(recovered, nil)
	go runtime.GC()
	spin(recovered, nil)
	if <-recovered && <-recovered {
		return 2
	}
	return 0
}

func main() {}
