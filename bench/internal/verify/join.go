package verify

// Join is the inner join of two tab-separated inputs on their first field:
// key<TAB>rest of the left<TAB>rest of the right.
var Join = recomputed(func(d *digest, inputs []string) error {
	rights := map[string][]string{}
	err := scanKeyed(inputs[1], func(key, right []byte) error {
		rights[string(key)] = append(rights[string(key)], string(right))
		return nil
	})
	if err != nil {
		return err
	}
	return scanKeyed(inputs[0], func(key, left []byte) error {
		for _, right := range rights[string(key)] {
			d.addLine("%s\t%s\t%s", key, left, right)
		}
		return nil
	})
})
