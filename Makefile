PREFIX  ?= /usr/local
PKGS    ?= ./...
TARGETS ?= darwin/arm64 darwin/amd64 linux/arm64
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null)

# Every target compiles with the same flags, so that they share one build cache. GOFLAGS hands them to the scripts too.
#
# Without gms_pure_go, Dolt needs ICU's headers. So ry-dolt's files carry that tag, and a plain `go build ./...` leaves them out.
# On Linux, netgo and osusergo keep the C library out of the other programs, and let ry-dolt be linked statically.
TAGS := gms_pure_go
ifeq ($(shell go env GOOS),linux)
TAGS   := $(TAGS),netgo,osusergo
STATIC := -extldflags=-static
endif

# Dolt links these, but a yard never runs them, or not where speed matters. They compile much faster without optimisation.
UNOPTIMISED := cloud.google.com google.golang.org/api google.golang.org/genproto google.golang.org/grpc cel.dev \
	go.opentelemetry.io/contrib go.opentelemetry.io/otel/sdk gopkg.in/go-jose \
	$(addprefix github.com/,aws Azure AzureAD aliyun oracle GoogleCloudPlatform googleapis google/s2a-go envoyproxy cncf spiffe go-jose \
		google/go-github xitongsys apache tealeg mark3labs dolthub/dolt-mcp) \
	$(addprefix github.com/dolthub/dolt/go/,cmd/dolt/commands store/blobstore store/spec gen/proto \
		$(addprefix libraries/doltcore/,dbfactory mvdata remotesrv remotestorage sqle/binlogreplication sqle/cluster table))

export GOFLAGS := $(shell go env GOFLAGS) -buildvcs=false -trimpath -tags=$(TAGS) -gcflags=all=-dwarf=false \
	$(foreach path,$(UNOPTIMISED),'-gcflags=$(path)/...=-N -l -dwarf=false')
export CGO_CFLAGS ?= -O2

# The compiler spends much of its time on its own garbage, unless it may use more memory.
BUILD   := GOGC=400 CGO_ENABLED=1 go build
LDFLAGS  = -s -w -X railyard/internal/sys/programs.version=$(VERSION)
PURE_GO := $(filter-out ./cmd/ry-dolt,$(wildcard ./cmd/*))

LINTER         := .tools/bin/golangci-lint
LINTER_VERSION := v2.15.0
ACTIONLINT     := .tools/actionlint/bin/actionlint
TSC_VERSION    := 7.0.2
TSC_HOME       := .tools/typescript-$(TSC_VERSION)
TSC            := $(TSC_HOME)/node_modules/.bin/tsc

.PHONY: build portable install demo docs lint test test-quick test-container bench chaos cross dist check-dist clean

# go build leaves a program alone when it is up to date.
build:
	@echo "Building ry, the engine, the yardmaster, the planner and the dashboard"
	@$(BUILD) -ldflags '$(LDFLAGS)' -o bin/ $(PURE_GO)
	@echo "Building ry-dolt, the database server. The first time, that is about 1,000 packages and takes some minutes"
	@$(BUILD) -ldflags '$(LDFLAGS)' -o bin/ ./cmd/ry-dolt

# These programs need no library of the system that runs them.
portable:
	$(BUILD) -ldflags '$(LDFLAGS) $(STATIC)' -o bin/portable/ ./cmd/...

install: build
	mkdir -p "$(DESTDIR)$(PREFIX)/bin"
	install -m 755 $(patsubst cmd/%,bin/%,$(wildcard cmd/*)) "$(DESTDIR)$(PREFIX)/bin"

demo: build
	bin/ry demo

docs:
	go run ./scripts/gendocs
	go run ./cmd/ry deploy render --config deploy/example.yaml --out deploy --no-secrets

# Dolt needs cgo, so what links it cannot be checked for macOS from elsewhere.
lint: export GOGC = 400
lint: $(LINTER) $(TSC)
	$(TSC) --project internal/ui/web
	scripts/install-conda.sh actionlint actionlint=1.7.12
	[ ! -x $(ACTIONLINT) ] || $(ACTIONLINT)
	$(LINTER) run --allow-parallel-runners --build-tags $(TAGS) $(PKGS)
	go vet $(PKGS)
	cd test/container && go vet . && ../../$(LINTER) run --allow-parallel-runners .
	pure=$$(scripts/packages.sh pure $(PKGS)) && { [ -z "$$pure" ] || CGO_ENABLED=0 GOOS=darwin GOARCH=arm64 go vet -tags= $$pure; }

$(LINTER):
	GOBIN="$(CURDIR)/.tools/bin" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINTER_VERSION)

$(TSC):
	npm install --prefix $(TSC_HOME) --ignore-scripts --no-audit --no-fund --loglevel=error typescript@$(TSC_VERSION)

# RACE=1 adds the race detector, PKGS narrows the packages, TESTFLAGS go to go test.
test:
	scripts/install-agents.sh
	scripts/install-conda.sh kubernetes kubernetes-server kubernetes-client etcd
	scripts/install-runners.sh
	RACE="$(RACE)" TESTFLAGS="$(TESTFLAGS)" scripts/test.sh $(PKGS)

# The tests build the programs that they run.
test-quick:
	go test -short $(TESTFLAGS) $(PKGS)

# The tests may run where there is no network, so all that they need is fetched first.
test-container: portable
	scripts/install-agents.sh
	scripts/install-conda.sh compose docker-compose=5.5.1
	go mod download
	go mod download -C test/container
	RY_TEST_BIN="$(CURDIR)/bin/portable" TESTFLAGS="$(TESTFLAGS)" scripts/with-docker.sh scripts/test-container.sh

# ONLY=chain,burst picks benchmarks by name, and SEED=4 runs each night with one seed.
bench: build
	@RY_TEST_BIN=$${RY_TEST_BIN:-bin} go run ./test/bench -only "$(ONLY)" $(if $(SEED),-seed $(SEED))

chaos:
	RY_CHAOS_SEED=$(SEED) RY_CHAOS_FULL=1 go test ./test/chaos -count=1 -v -timeout 30m

# ry-dolt needs cgo, so it is built on the system that it is for.
cross:
	for target in $(TARGETS); do \
		CGO_ENABLED=0 GOOS=$${target%/*} GOARCH=$${target#*/} go build -tags= -ldflags '$(LDFLAGS)' -o bin/$$target/ $(PURE_GO) || exit; \
	done

dist: portable
	scripts/dist.sh bin/portable $(VERSION)

check-dist: dist
	scripts/check-dist.sh

clean:
	rm -rf bin dist .cover
