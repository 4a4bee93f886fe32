package streaming

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/rackfold/rackfold/internal/hadoop/keyfield"
	"github.com/rackfold/rackfold/internal/hadoop/writable"
	"github.com/rackfold/rackfold/internal/record/format"
	"github.com/rackfold/rackfold/internal/record/partition"
	"github.com/rackfold/rackfold/internal/settings"
)

type partitioning uint8

const (
	byHash partitioning = iota
	byFields
	byFile
	bySample
)

var partitioners = map[string]partitioning{"HashPartitioner": byHash, "KeyFieldBasedPartitioner": byFields, "TotalOrderPartitioner": byFile}

// order is how keys are sorted and partitioned.
type order struct {
	keys writable.Type
	sort keyfield.Spec // with no ranges for the keys' natural order
	// packed is set if a record's sort key is not its key, which then goes in front of its value.
	packed bool

	partitioning partitioning
	hashed       keyfield.Spec
	cuts         [][]byte // in terms of the keys' natural order
}

func (j *job) compileOrder() error {
	j.order.keys = j.shuffled.key
	if err := cmp.Or(j.compileSort(), j.compilePartitioner()); err != nil {
		return err
	}
	if j.mapOnly && (j.order.sort.Ranges != nil || j.order.partitioning != byHash) {
		j.warn("the job has no reducers, so nothing is sorted or partitioned")
	}
	if c, mapFields := j.commandFor(combinerRole), settings.MapOutputKeyFields.Get(j.settings); c != nil && c.out.keyFields != mapFields {
		j.warn("the mapper's keys have %d fields, but the combiner's have %d, as in Hadoop; to keep them whole, set %s too", mapFields, c.out.keyFields, settings.ReduceOutputKeyFields.Name)
	}
	return nil
}

func (j *job) compileSort() (err error) {
	comparators := map[string]bool{"KeyFieldBasedComparator": true}
	if class, set := settings.GroupComparator.Lookup(j.settings); set {
		if _, err := builtIn(settings.GroupComparator.Name, class, "", comparators); err != nil {
			return err
		}
		j.warn("%s has no effect in Streaming, here as on Hadoop: a reducer gets each line with its own key", settings.GroupComparator.Name)
	}
	options, hasOptions := settings.ComparatorOptions.Lookup(j.settings)
	switch class, set := settings.KeyComparator.Lookup(j.settings); {
	case j.SortBy != "" && (set || hasOptions):
		return errors.New("-sortBy stands for a comparator and its options; give one or the other")
	case j.SortBy != "":
		j.order.sort, err = j.fieldList("-sortBy", j.SortBy)
	case set:
		if _, err = builtIn(settings.KeyComparator.Name, class, "", comparators); err == nil {
			j.order.sort, err = j.keyOptions(settings.ComparatorOptions.Name, options, !j.mapOnly)
		}
	case hasOptions:
		j.warn("%s has no effect without -D %s=org.apache.hadoop.mapreduce.lib.partition.KeyFieldBasedComparator; -sortBy needs neither",
			settings.ComparatorOptions.Name, settings.KeyComparator.Name)
	}
	if err == nil && j.order.sort.Ranges != nil && j.order.keys != writable.Text && !j.mapOnly {
		if j.SortBy != "" {
			return fmt.Errorf("-sortBy needs Text keys, and these are %s; use a mapper that writes text, such as cat", j.order.keys)
		}
		j.warn("as in Hadoop, the comparator takes the serialised bytes of a %s for text", j.order.keys)
	}
	j.order.packed = j.order.sort.Ranges != nil || !j.order.keys.IsBytes()
	return err
}

func (j *job) compilePartitioner() (err error) {
	o := &j.order
	class, hasClass := settings.Partitioner.Lookup(j.settings)
	if hasClass {
		if o.partitioning, err = builtIn("-partitioner", class, "", partitioners); err != nil {
			return err
		}
	}
	optionsKey := settings.PartitionerOptions.Name
	options, hasOptions := settings.PartitionerOptions.Lookup(j.settings)
	if fields, set := settings.PartitionFields.Lookup(j.settings); set {
		optionsKey, options, hasOptions = settings.PartitionFields.Name, "", true
		if fields > 0 {
			options = fmt.Sprint("-k1,", fields)
		}
	}
	several := settings.Reduces.Get(j.settings) > 1 // else Hadoop never makes the partitioner
	switch {
	case hasClass && (j.TotalOrder || j.PartitionBy != "") || j.TotalOrder && j.PartitionBy != "":
		return errors.New("-partitioner, -partitionBy and -totalOrder each choose the reducer; give one")
	case o.partitioning == byFields:
		o.hashed, err = j.keyOptions(optionsKey, options, several)
		return err
	case j.TotalOrder:
		o.partitioning = bySample
	case j.PartitionBy != "":
		o.partitioning = byFields
		o.hashed, err = j.fieldList("-partitionBy", j.PartitionBy)
		if sorted := o.sort.Ranges; err == nil && len(sorted) > 0 && !slices.ContainsFunc(o.hashed.Ranges, func(r keyfield.Range) bool { return r.FirstField == sorted[0].FirstField }) {
			j.warn("-sortBy does not start with a field of -partitionBy, so a reducer gets the lines of one such key mixed with others'")
		}
	case o.partitioning == byFile && !several:
		o.partitioning = byHash
	case o.partitioning == byFile:
		err = j.compileCuts()
	}
	if hasOptions {
		j.warn("%s has no effect without -partitioner org.apache.hadoop.mapred.lib.KeyFieldBasedPartitioner; -partitionBy needs neither", optionsKey)
	}
	return err
}

// compileCuts has no use for the comparator: Hadoop's partitioner gives it objects, which it compares as plain Text.
func (j *job) compileCuts() error {
	o := &j.order
	for i, key := range j.Cuts {
		if o.cuts = append(o.cuts, o.keys.AppendSortKey(nil, key)); i > 0 && bytes.Compare(o.cuts[i-1], o.cuts[i]) >= 0 {
			return fmt.Errorf("the keys in %s are out of order at %q; no comparator applies to them, but one does with -totalOrder",
				settings.PartitionFile.Get(j.settings), o.keys.AppendText(nil, key))
		}
	}
	if o.sort.Ranges != nil {
		j.warn("as in Hadoop, TotalOrderPartitioner ignores the comparator, whatever %s says; -totalOrder follows it", settings.NaturalOrder.Name)
	}
	return nil
}

// keyOptions forgives a fault in options that are not used, which Hadoop never reads.
func (j *job) keyOptions(key, options string, used bool) (keyfield.Spec, error) {
	ranges, ignored, err := keyfield.Parse(options)
	if err != nil && used {
		return keyfield.Spec{}, fmt.Errorf("%s: %w", key, err)
	} else if err != nil {
		j.warn("%s: %v", key, err)
	}
	if len(ignored) > 0 {
		j.warn("%s: %q has no effect; only -k, -n and -r mean anything", key, ignored[0])
	}
	separator := settings.KeyFieldSeparator.Get(j.settings)
	if len(separator) > 1 && keyfield.Fields(ranges) > 1 {
		j.warn("%s: as in Hadoop, a separator of several bytes shifts each field after the first; -sortBy and -partitionBy do not", key)
	}
	j.warnOfMissingFields(key, ranges, separator)
	return keyfield.Spec{Ranges: ranges, Separator: []byte(separator), Drifts: true}, nil
}

func (j *job) fieldList(option, list string) (keyfield.Spec, error) {
	ranges, err := keyfield.ParseFields(list)
	if err != nil {
		return keyfield.Spec{}, fmt.Errorf("%s: %w", option, err)
	}
	separator := settings.KeyFieldSeparator.Or(j.settings, settings.MapOutputSeparator.Get(j.settings))
	j.warnOfMissingFields(option, ranges, separator)
	return keyfield.Spec{Ranges: ranges, Separator: []byte(separator)}, nil
}

func (j *job) warnOfMissingFields(what string, ranges []keyfield.Range, separator string) {
	keyFields := settings.MapOutputKeyFields.Get(j.settings)
	if j.commandFor(mapperRole) == nil || separator != settings.MapOutputSeparator.Get(j.settings) || settings.MapOutputProtocol.Get(j.settings) != string(textProtocol) {
		return
	}
	if i := slices.IndexFunc(ranges, func(r keyfield.Range) bool { return r.FirstField > keyFields }); i >= 0 {
		j.warn("%s: field %d has no effect, since it is not in the key; add -D %s=%d", what, ranges[i].FirstField, settings.MapOutputKeyFields.Name, keyfield.Fields(ranges))
	}
}

// packer returns, for one goroutine, what lends a record's form in the shuffle.
func (o *order) packer() func(key, value []byte) (sortKey, rest []byte) {
	if !o.packed {
		return func(key, value []byte) ([]byte, []byte) { return key, value }
	}
	appendSortKey := o.keys.AppendSortKey
	if o.sort.Ranges != nil {
		appendSortKey = o.sort.NewCutter().AppendSortKey
	}
	if o.sort.Ranges != nil && o.keys != writable.Text {
		var serialised []byte
		byFields := appendSortKey
		appendSortKey = func(dst, key []byte) []byte {
			serialised = o.keys.AppendSerialised(serialised[:0], key)
			_, text := writable.CutVLong(serialised) // what would be a Text's length
			return byFields(dst, text)
		}
	}
	var sortKey, rest []byte
	return func(key, value []byte) ([]byte, []byte) {
		sortKey = appendSortKey(sortKey[:0], key)
		rest = append(append(binary.AppendUvarint(rest[:0], uint64(len(key))), key...), value...)
		return sortKey, rest
	}
}

func (o *order) unpack(sortKey, rest []byte) (key, value []byte) {
	if o.packed {
		return format.CutStored(rest)
	}
	return sortKey, rest
}

func (o *order) partitioner(a *attempt) func(key, sortKey []byte) int {
	reduces := int32(a.Reduces)
	switch {
	case reduces == 1:
		return func(_, _ []byte) int { return 0 }
	case o.partitioning == bySample:
		return func(_, sortKey []byte) int { return a.Partition(sortKey) }
	case o.partitioning == byFile:
		find := partition.Ranges(o.cuts)
		if !o.keys.IsBytes() {
			return func(_, sortKey []byte) int { return find(sortKey) }
		}
		return func(key, _ []byte) int { return find(key) }
	case o.partitioning == byFields:
		cutter := o.hashed.NewCutter()
		var text []byte
		return func(key, _ []byte) int {
			if o.keys != writable.Text {
				text = o.keys.AppendText(text[:0], key)
				key = text
			}
			return int(cutter.Hash(key) & math.MaxInt32 % reduces)
		}
	default:
		return func(key, _ []byte) int { return int(o.keys.Hash(key) & math.MaxInt32 % reduces) }
	}
}
