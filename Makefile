export CGO_ENABLED = 0

.PHONY: build quickstart test test-vm fuzz lint goldens clean

build: ## Build bin/kubeparcel
	go build -o bin/kubeparcel ./cmd/kubeparcel

quickstart: build ## Build real packages into dist/
	@ci/quickstart.sh

test: ## Set up what the tests need, and run them; ARGS goes to go test
	@ci/setup.sh
	@ci/test.sh $(ARGS)

test-vm: ## Run the slice tests on cgroup v2, in an emulated machine
	@ci/setup.sh
	@ci/test-vm.sh

fuzz: ## Run each fuzzer for FUZZTIME, by default 10s
	@ci/fuzz.sh $(FUZZTIME)

lint: build ## Run the type check, golangci-lint, shellcheck and the catalog's lint
	@ci/setup.sh tools
	@ci/lint.sh

goldens: ## Rewrite the rendered goldens and the JSON Schemas
	go test ./internal/catalog ./test/golden -update

clean:
	rm -rf bin dist
