package sim

import (
	"fmt"
	"io"
	"text/tabwriter"
)

// Policies are those that are compared.
var Policies = []string{"none", "capacity", "fair", "auto"}

// WriteTable sets results side by side.
func WriteTable(out io.Writer, results []Result) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', tabwriter.AlignRight)
	text := "policy\tseconds\tnode-local\track-local\toff-switch\tcross-rack GB\tothers' GB lost\t\n"
	for _, r := range results {
		text += fmt.Sprintf("%s\t%.1f\t%.1f%%\t%.1f%%\t%.1f%%\t%.1f\t%.1f\t\n",
			r.Policy, r.Seconds, 100*r.NodeLocal, 100*r.RackLocal, 100*r.OffSwitch, float64(r.CrossRackBytes)/1e9, float64(r.TenantBytesLost)/1e9)
	}
	if _, err := io.WriteString(table, text); err != nil {
		return err
	}
	return table.Flush()
}
