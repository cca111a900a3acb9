# scripts/setup puts the tools that it has to install into .tools/bin.
export PATH := $(CURDIR)/.tools/bin:$(PATH):$(shell go env GOPATH)/bin

# For example: make test TESTFLAGS='-race -run Dialog' PACKAGES=./pkg/session
TESTFLAGS ?=
# The two longest start first.
PACKAGES ?= ./pkg/session ./e2e ./...

.PHONY: build demo test test-hosts test-windows lint dist bench

build:
	go build -o bin/ ./cmd/jev-mcp

demo: build
	@scripts/setup browser
	bin/jev-mcp demo

# Most packages start browsers, so only two run at a time. Their tests mostly wait.
# The race detector otherwise waits a second at every exit.
test: export GORACE ?= atexit_sleep_ms=0
test:
	@scripts/setup test
	go test -p 2 -parallel 3 -timeout 40m $(TESTFLAGS) $(PACKAGES)

# The hosts get a network of their own, with only loopback. The build first fetches the modules that the tests could not.
test-hosts: build
	@scripts/setup hosts
	go test -tags hosts -parallel 2 -timeout 20m -exec 'bwrap --dev-bind / / --unshare-net --die-with-parent' $(TESTFLAGS) ./e2e/hosts

# Wine 8.0 makes no symbolic links, though it says that it has.
test-windows:
	@scripts/setup windows
	GOOS=windows GOARCH=amd64 scripts/test-portable -overlay .tools/wine/overlay.json -exec "'$(CURDIR)/scripts/wine'" -skip '^TestALink' $(TESTFLAGS)

# env makes the older make of macOS search the PATH above. With -trimpath, vet shares its builds with dist.
lint:
	@scripts/setup lint
	env golangci-lint run --allow-serial-runners ./...
	GOOS=darwin GOARCH=arm64 go vet -trimpath ./...
	GOOS=windows GOARCH=amd64 go vet -trimpath ./...
	node_modules/.bin/tsc
	env actionlint
	scripts/apidiff

dist:
	@scripts/setup dist
	scripts/dist

bench:
	@scripts/setup test
	benchmarks/run.sh
