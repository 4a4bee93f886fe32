// Package offheap allocates large pointer-free arrays outside the Go heap.
//
// The collector paces itself by the heap's size, so a 100 MiB buffer inside it would let another
// 100 MiB of garbage build up and push the task's strings out of the CPU's caches. Pages here cost
// nothing until touched, and go back to the system the moment they are freed.
package offheap

import (
	"fmt"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Make returns n > 0 zeroed elements. T must hold no pointers.
func Make[T any](n int) ([]T, error) {
	var element T
	size := n * int(unsafe.Sizeof(element))
	region, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return nil, fmt.Errorf("reserve %d bytes of memory: %w", size, err)
	}
	preferHugePages(region)
	return unsafe.Slice((*T)(unsafe.Pointer(&region[0])), n), nil
}

// Free releases a slice that Make returned. A nil slice is ignored.
func Free[T any](s []T) {
	if cap(s) == 0 {
		return
	}
	s = s[:cap(s)]
	region := unsafe.Slice((*byte)(unsafe.Pointer(&s[0])), len(s)*int(unsafe.Sizeof(s[0])))
	if err := unix.Munmap(region); err != nil {
		panic(fmt.Sprintf("offheap: free of %d bytes that Make did not return: %v", len(region), err))
	}
}
