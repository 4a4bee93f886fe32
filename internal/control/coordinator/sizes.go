package coordinator

const (
	minChosenMemoryMB = 256
	// bytesPerRow is what a generated row is taken to weigh.
	bytesPerRow = 100
	// One part file takes an input up to this size.
	onePartBytes = 8 << 20
	maxParts     = 4096
	// Below this size a split is not worth another task.
	minBlockSize = 2 << 20
	// Above it, a failed map loses too much.
	maxBlockSize = 1 << 30
	// splitPercentOfSpill leaves room in one spill for the records' metadata, and for the slop.
	splitPercentOfSpill = 60
	// collectedPerByte is what a byte of input takes in the ring, if the mapper keeps lines of 60 bytes.
	collectedPerByte = 1.2
)

// partsFor returns the number of part files for an input. It does not depend on the machine, so the
// same job writes the same files anywhere. It grows as the square root of the size, so that both the
// parts and their number stay moderate, and is a power of two, which shares well among cores.
func partsFor(size int64) int {
	parts := 1
	for limit := int64(onePartBytes); size > limit && parts < maxParts; limit *= 4 {
		parts *= 2
	}
	return parts
}

// chooseBlockSize cuts an input into whole waves of equal maps. Without a combiner a map should spill
// once, so that nothing is written twice. With one, few large maps are best, since each sorts the whole
// vocabulary again.
func chooseBlockSize(size int64, slots int, spillBytes int64, combines bool) int64 {
	largest := max(spillBytes*splitPercentOfSpill/100, minBlockSize)
	if combines {
		largest = maxBlockSize
	}
	waves := (size + largest*int64(slots) - 1) / (largest * int64(slots))
	return evenShare(size, max(waves, 1)*int64(slots))
}

func evenShare(size, shares int64) int64 { return max((size+shares-1)/shares, minBlockSize) }
