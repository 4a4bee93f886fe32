package compress

const (
	maxCodeBits = 20
	// Codes up to quickBits long, which are nearly all that occur, take one look-up.
	quickBits = 10
	// maxSymbols is two for runs, 255 places in the move-to-front list, and the end.
	maxSymbols = 258
)

// huffman is one of a bzip2 block's canonical codes.
type huffman struct {
	quick [1 << quickBits]struct{ symbol, length uint16 }
	// By length: the end of its codes when padded to maxCodeBits, and what makes a code an index of symbols.
	end, toIndex [maxCodeBits + 1]int
	symbols      [maxSymbols]uint16 // in the order of their codes
}

// read takes the lengths of count codes, and is false if they make no code.
func (h *huffman) read(in *bitReader, count int) bool {
	var lengths [maxSymbols]int
	length := int(in.read(5))
	for symbol := range count {
		for in.read(1) == 1 {
			length += 1 - 2*int(in.read(1))
		}
		if lengths[symbol] = length; length < 1 || length > maxCodeBits {
			return false
		}
	}
	clear(h.quick[:])
	code, index := 0, 0
	for length := 1; length <= maxCodeBits; length, code = length+1, code<<1 {
		h.toIndex[length] = index - code
		for symbol, its := range lengths[:count] {
			if its != length {
				continue
			}
			if code >= 1<<length {
				return false
			}
			if spare := quickBits - length; spare >= 0 {
				for i := code << spare; i < (code+1)<<spare; i++ {
					h.quick[i].symbol, h.quick[i].length = uint16(symbol), uint16(length)
				}
			}
			h.symbols[index] = uint16(symbol)
			code, index = code+1, index+1
		}
		h.end[length] = code << (maxCodeBits - length)
	}
	return true
}

// next returns a symbol, or -1 for bits that are no code.
func (h *huffman) next(in *bitReader) int {
	ahead := int(in.peek(maxCodeBits))
	if entry := h.quick[ahead>>(maxCodeBits-quickBits)]; entry.length > 0 {
		in.skip(int(entry.length))
		return int(entry.symbol)
	}
	for length := quickBits + 1; length <= maxCodeBits; length++ {
		if ahead < h.end[length] {
			in.skip(length)
			return int(h.symbols[ahead>>(maxCodeBits-length)+h.toIndex[length]])
		}
	}
	return -1
}
