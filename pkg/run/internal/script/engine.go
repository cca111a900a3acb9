package script

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"os"
	"runtime/debug"

	"modernc.org/quickjs"
)

// engineArgument makes any program that has this package be the engine, before its own main begins.
const engineArgument = "--jev-mcp-script-engine"

//go:embed prelude.js
var prelude string

func init() {
	if len(os.Args) == 2 && os.Args[1] == engineArgument {
		serve()
	}
}

// serve runs one script after another, each in an engine of its own, and exits when its input ends.
func serve() {
	heard := make(chan string)
	go func() {
		for lines := linesOf(os.Stdin); lines.Scan(); {
			heard <- lines.Text()
		}
		os.Exit(0)
	}()
	say := func(line string) { _, _ = os.Stdout.WriteString(line + "\n") } // If that fails, the input has ended too.
	for first := range heard {
		last, err := run(first, func(call string) string {
			say(call)
			return <-heard
		})
		if err != nil {
			// The prelude catches all else, and needs memory itself to tell of it.
			encoded, _ := json.Marshal(Message{Error: outOfMemory})
			last = string(encoded)
		}
		say(last)
		debug.FreeOSMemory()
	}
}

var outOfMemory = fmt.Sprintf("it ran out of memory; the limit is %d MB", maxMemory>>20)

// run returns the last message of a script. The engine has no files, network, timers or modules, as none is added to it.
func run(first string, ask func(call string) string) (last string, err error) {
	vm, err := quickjs.NewVM()
	if err != nil {
		return "", err
	}
	defer func() { _ = vm.Close() }()
	vm.SetMemoryLimit(maxMemory)
	err = vm.RegisterHostFunc("ask", func(args []any) (any, error) { return ask(fmt.Sprint(args[0])), nil })
	if err != nil {
		return "", err
	}
	err = vm.RegisterHostFunc("end", func(args []any) (any, error) {
		last = fmt.Sprint(args[0])
		return nil, nil
	})
	if err == nil {
		err = trackRejections(vm)
	}
	if err == nil {
		err = callAndSettle(vm, prelude, first, outOfMemory)
	}
	if err == nil {
		err = callAndSettle(vm, "Promise.failIfUnhandled")
	}
	if err == nil && last == "" {
		last = `{"error":"it awaits a promise that nothing will settle; to let time pass, write wait(500) or wait(check)"}`
	}
	return last, err
}

// callAndSettle calls a function, and then all that waits on a promise.
func callAndSettle(vm *quickjs.VM, function string, args ...any) error {
	_, err := vm.Call(function, args...)
	if err == nil {
		_, err = vm.ExecutePendingJobs()
	}
	return err
}
