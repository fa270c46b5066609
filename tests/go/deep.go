// Has two stacks in turn. Each is far larger than the kernel copies, and is soon overwritten.
package main

var sink uint64

//go:noinline
func step(ballast *[4096]byte) {
	for i := 0; i < 20000; i++ {
		sink = sink*6364136223846793005 + uint64(ballast[i%len(ballast)])
	}
}

//go:noinline
func left(depth int) {
	var ballast [4096]byte
	if depth > 0 {
		left(depth - 1)
	} else {
		step(&ballast)
	}
}

//go:noinline
func right(depth int) {
	var ballast [4096]byte
	if depth > 0 {
		right(depth - 1)
	} else {
		step(&ballast)
	}
}

//go:noinline
func goLeft() { left(40) }

//go:noinline
func goRight() { right(40) }

func main() {
	for i := 0; i < 3000; i++ {
		goLeft()
		goRight()
	}
}
