export CGO_ENABLED := 0
BINARY := bin/microshift-installer$(shell go env GOEXE)

.DEFAULT_GOAL := cli
.PHONY: cli demo sim test test-race test-integration lint bench help

cli: ## Build bin/microshift-installer
	go build -o $(BINARY) ./cmd/microshift-installer

demo: cli ## Create, show and destroy a cluster on the simulator (needs only Go)
	go run ./test/demo $(BINARY)

sim: cli ## Run the simulator until Ctrl-C, to try commands by hand
	go run ./test/sim/cmd/sim

test: ## Run the tests that need only Go
	go test -count=1 ./...

test-race: ## Run them under the race detector, the installer's binary included (needs a C compiler)
	CGO_ENABLED=1 go test -count=1 -race ./...

test-integration: ## Run the tests against moto, cloud-init, kubectl and OpenSSH (see docs/testing.md)
	go test -count=1 -tags integration ./test/integration/... ./test/node/... ./test/sim/node/... ./pkg/asset/userdata/...

lint: ## Run go vet and golangci-lint on all code
	go vet -tags integration ./...
	golangci-lint run ./...
	go mod tidy -diff

bench: ## Run the benchmarks
	go test -tags integration -run '^$$' -bench . -benchtime 20x ./test/bench

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "  %-17s %s\n", $$1, $$2}' $(MAKEFILE_LIST)
