// Package procfile reads sizes from the files of Linux's /proc.
package procfile

import (
	"os"
	"strconv"
	"strings"
)

// Sizes is a file of lines such as "VmRSS: 120 kB".
type Sizes string

// Read gives no sizes if the process has gone, or there is no /proc.
func Read(path string) Sizes {
	text, _ := os.ReadFile(path)
	return Sizes(text)
}

// Bytes returns a field, or 0.
func (s Sizes) Bytes(field string) int64 {
	_, rest, _ := strings.Cut(string(s), "\n"+field+":")
	number, _, _ := strings.Cut(rest, "kB")
	kib, _ := strconv.ParseInt(strings.TrimSpace(number), 10, 64)
	return kib << 10
}
