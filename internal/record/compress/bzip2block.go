package compress

import "errors"

const (
	// maxBlock is the most that a block holds before its runs are expanded.
	maxBlock = 900_000
	// Each selector picks the code for this many symbols.
	groupSize = 50
	maxCodes  = 6
)

var (
	errBlock = errors.New("it is damaged")
	errCRC   = errors.New("it does not match its CRC")
)

// bzip2Block decodes one block at a time. The Go libraries cannot stand in for it: they refuse the
// randomised blocks that Hadoop writes for repetitive data, and do not tell where a block ends.
type bzip2Block struct {
	runs runs
	size int64 // expanded
	crc  uint32

	codes     [maxCodes]huffman
	selectors []byte
	links     []uint32 // a byte of the sorted block, under the index of the byte that follows it
}

// read decodes what follows a block's marker, and checks all of it before any can be used.
func (b *bzip2Block) read(in *bitReader) error {
	b.runs = runs{data: b.runs.data[:0]}
	b.crc = uint32(in.read(32))
	randomised, origin := in.read(1) == 1, uint32(in.read(24))
	used := readUsedBytes(in)
	if len(used) == 0 || !b.readCodes(in, len(used)+2) || !b.readSymbols(in, used) || int(origin) >= len(b.links) {
		return errBlock
	}
	if b.unsort(origin); randomised {
		unrandomise(b.runs.data)
	}
	var crc uint32
	if b.size, crc = b.runs.measure(); crc != b.crc {
		return errCRC
	}
	return nil
}

func readUsedBytes(in *bitReader) (used []byte) {
	rows := in.read(16)
	for row := range 16 {
		for column := 0; column < 16 && rows>>(15-row)&1 == 1; column++ {
			if in.read(1) == 1 {
				used = append(used, byte(16*row+column))
			}
		}
	}
	return used
}

func moveToFront(list []byte, i int) byte {
	moved := list[i]
	copy(list[1:], list[:i])
	list[0] = moved
	return moved
}

func (b *bzip2Block) readCodes(in *bitReader, symbols int) bool {
	count := int(in.read(3))
	if count < 2 || count > maxCodes {
		return false
	}
	order := [maxCodes]byte{0, 1, 2, 3, 4, 5}
	b.selectors = b.selectors[:0]
	for range in.read(15) {
		place := 0
		for in.read(1) == 1 {
			if place++; place == count {
				return false
			}
		}
		b.selectors = append(b.selectors, moveToFront(order[:], place))
	}
	for i := range count {
		if !b.codes[i].read(in, symbols) {
			return false
		}
	}
	return true
}

// readSymbols puts the sorted block in links. Symbols 0 and 1 are the digits of a count of repeats.
func (b *bzip2Block) readSymbols(in *bitReader, list []byte) bool {
	b.links = b.links[:0]
	repeats, digit := 0, 0
	for _, selector := range b.selectors {
		for range groupSize {
			symbol := b.codes[selector].next(in)
			if symbol < 0 || len(b.links)+repeats > maxBlock {
				return false
			}
			if symbol < 2 {
				repeats, digit = repeats+(symbol+1)<<digit, digit+1
				continue
			}
			for digit = 0; repeats > 0; repeats-- {
				b.links = append(b.links, uint32(list[0]))
			}
			if symbol > len(list) {
				return true
			}
			b.links = append(b.links, uint32(moveToFront(list, symbol-1)))
		}
	}
	return false
}

// unsort undoes the Burrows-Wheeler transform.
func (b *bzip2Block) unsort(origin uint32) {
	var next [256]uint32
	links := b.links
	for _, link := range links {
		next[byte(link)]++
	}
	var before uint32
	for value, count := range next {
		next[value], before = before, before+count
	}
	for i, link := range links {
		links[next[byte(link)]] |= uint32(i) << 8
		next[byte(link)]++
	}
	data, link := resize(b.runs.data, len(links)), links[origin]
	for i := range data {
		link = links[link>>8]
		data[i] = byte(link)
	}
	b.runs.data = data
}
