PREFIX  ?= /usr/local
PKGS    ?= ./...
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null)

# Without this tag, Dolt needs ICU's headers. So ry-dolt's files carry it, and a plain `go build ./...` leaves them out.
TAGS    := -tags gms_pure_go
LDFLAGS  = -ldflags '-s -w -X railyard/internal/sys/programs.version=$(VERSION)'
PURE_GO := $(filter-out ./cmd/ry-dolt,$(wildcard ./cmd/*))

LINTER         := .tools/bin/golangci-lint
LINTER_VERSION := v2.15.0
TSC_VERSION    := 7.0.2
TSC_HOME       := .tools/typescript-$(TSC_VERSION)
TSC            := $(TSC_HOME)/node_modules/.bin/tsc

.PHONY: build install demo docs lint test test-quick test-container bench chaos cross dist check-dist clean

# go build leaves a program alone when it is up to date.
build:
	$(if $(PURE_GO),CGO_ENABLED=0 go build -buildvcs=false $(LDFLAGS) -o bin/ $(PURE_GO))
	CGO_ENABLED=1 go build -buildvcs=false $(TAGS) $(LDFLAGS) -o bin/ ./cmd/ry-dolt

install: build
	mkdir -p "$(DESTDIR)$(PREFIX)/bin"
	install -m 755 $(patsubst cmd/%,bin/%,$(wildcard cmd/*)) "$(DESTDIR)$(PREFIX)/bin"

demo: build
	bin/ry demo

docs:
	go run ./scripts/gendocs
	go run ./cmd/ry deploy render --config deploy/example.yaml --out deploy --no-secrets

# Dolt needs cgo, so what links it cannot be checked for macOS from elsewhere.
lint: $(LINTER) $(TSC)
	$(TSC) --project internal/ui/web
	$(LINTER) run --allow-parallel-runners $(PKGS)
	go vet $(TAGS) $(PKGS)
	cd test/container && go vet . && ../../$(LINTER) run --allow-parallel-runners .
	pure=$$(scripts/packages.sh pure $(PKGS)) && { [ -z "$$pure" ] || CGO_ENABLED=0 GOOS=darwin go vet $$pure; }

$(LINTER):
	GOBIN="$(CURDIR)/.tools/bin" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINTER_VERSION)

$(TSC):
	npm install --prefix $(TSC_HOME) --ignore-scripts --no-audit --no-fund --loglevel=error typescript@$(TSC_VERSION)

# RACE=1 adds the race detector, PKGS narrows the packages, TESTFLAGS go to go test.
test:
	scripts/install-agents.sh
	scripts/install-kubernetes.sh
	scripts/install-runners.sh
	RACE="$(RACE)" TESTFLAGS="$(TESTFLAGS)" scripts/test.sh $(PKGS)

# The tests build the programs that they run.
test-quick:
	go test -short $(TESTFLAGS) $(PKGS)

# RY_TEST_DOLT_IMAGE=scratch builds the image around ry-dolt, where nothing can be pulled.
test-container:
	@if docker info >/dev/null 2>&1; then \
		scripts/install-agents.sh && \
		go run -C test/container . go test $(TAGS) -count=1 -timeout 30m $(TESTFLAGS) ./internal/store ./test/e2e; \
	else echo "skipped: no Docker engine answers; install and start one to run the tests against Dolt in a container"; fi

# ONLY=chain,burst picks benchmarks by name, and SEED=4 runs each night with one seed.
bench: build
	@RY_TEST_BIN=$${RY_TEST_BIN:-bin} go run ./test/bench -only "$(ONLY)" $(if $(SEED),-seed $(SEED))

chaos:
	RY_CHAOS_SEED=$(SEED) RY_CHAOS_FULL=1 go test ./test/chaos -count=1 -v -timeout 30m

# ry-dolt needs cgo, so it is built on the system that it is for.
cross:
	for target in darwin/arm64 darwin/amd64 linux/arm64; do \
		CGO_ENABLED=0 GOOS=$${target%/*} GOARCH=$${target#*/} go build -buildvcs=false $(LDFLAGS) -o bin/$$target/ $(PURE_GO) || exit; \
	done

dist: build
	scripts/dist.sh $(VERSION)

check-dist: dist
	scripts/check-dist.sh

clean:
	rm -rf bin dist .cover
