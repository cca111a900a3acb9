package doctor

import (
	"context"
	"errors"
	"os/exec"
	"runtime"

	"github.com/jev-mcp/jev-mcp/cmd/jev-mcp/internal/flow"
	"github.com/jev-mcp/jev-mcp/internal/app/config"
	"github.com/jev-mcp/jev-mcp/pkg/desktop"
)

const driver check = "cua-driver"

// checkDriver never fails, since only a run on a desktop needs the driver.
func checkDriver(ctx context.Context, s config.Settings) []Finding {
	path, version, err := desktop.CheckDriver(ctx, desktop.Options{Env: flow.Environ(s)})
	switch {
	case err == nil:
		return []Finding{driver.found(OK, "%s, version %s, starts and may read windows", path, version)}
	case errors.Is(err, exec.ErrNotFound) && runtime.GOOS == "linux":
		return []Finding{driver.found(OK, "not installed, and not needed on Linux")}
	case errors.Is(err, exec.ErrNotFound):
		return []Finding{driver.found(Skipped, "only --surface desktop needs it: %v", err)}
	}
	return []Finding{driver.found(Warn, "a desktop run through it could not start: %v", err)}
}
