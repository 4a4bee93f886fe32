package offheap

import "golang.org/x/sys/unix"

// preferHugePages spares random access most of its TLB misses. The kernel is free to say no.
func preferHugePages(region []byte) { _ = unix.Madvise(region, unix.MADV_HUGEPAGE) }
