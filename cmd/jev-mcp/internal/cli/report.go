package cli

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/jev-mcp/jev-mcp/pkg/trace"
)

func init() { register(newReportCommand) }

const defaultReportTitle = "jev-mcp report"

func newReportCommand(a *process) *cobra.Command {
	var tracePath, out, title string
	cmd := &cobra.Command{
		Use:   "report --trace FILE --out FILE",
		Short: "Render a trace as one self-contained HTML page",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if sameFile(tracePath, out) {
				return errors.New("--out would overwrite the trace")
			}
			t, err := trace.ReadFile(tracePath)
			if err != nil {
				return err
			}
			if t.CutOff {
				a.warn(tracePath + ": the last line is cut off and was left out")
			}
			if err := writeReport(t, out, title); err != nil {
				return err
			}
			fmt.Fprintln(a.stderr, "wrote", out)
			return a.printJSON(t.Summary())
		},
	}
	cmd.Flags().StringVar(&tracePath, "trace", "", "trace `file` of a run over MCP or the command line")
	cmd.Flags().StringVar(&out, "out", "", "HTML `file` to write")
	cmd.Flags().StringVar(&title, "title", defaultReportTitle, "the page's title")
	cobra.CheckErr(errors.Join(cmd.MarkFlagRequired("trace"), cmd.MarkFlagRequired("out")))
	return cmd
}

func writeReport(t *trace.Trace, path, title string) error {
	var page bytes.Buffer
	if err := t.WriteReport(&page, title); err != nil {
		return err
	}
	return writeOutput(path, page.Bytes())
}

// writeOutput writes a file that the user asked for, and makes its folder.
func writeOutput(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o600)
}

// sameFile reports whether two paths name one file, which need not exist yet.
func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	if errA == nil && errB == nil {
		return os.SameFile(infoA, infoB)
	}
	absA, errA := filepath.Abs(a)
	absB, errB := filepath.Abs(b)
	return errA == nil && errB == nil && absA == absB
}
