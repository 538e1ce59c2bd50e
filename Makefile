# Every target does its own set-up. ARGS go to the server: make run ARGS="--levels my-packs".
# docs/development.md describes the targets and the profiles.

SETUP := deploy/setup
BROWSER_TESTS := client/browser-tests
COLYSEUS := server/bench/colyseus
PROGRAMS := -p labcade-server -p labcade -p labcade-term
ARGS ?=

# rustup's usual place, for a shell that was open before it was installed, and Debian's for
# nats-server and nginx.
export PATH := $(PATH):$(HOME)/.cargo/bin:/usr/sbin

# `make run` builds only what it starts: the window where there is a display, and the cluster when
# the server is told to join one.
HAS_DISPLAY = $(or $(DISPLAY),$(filter-out Linux %BSD,$(shell uname)))
USES_NATS = $(or $(filter --nats --nats=%,$(ARGS)),$(LABCADE_NATS))
QUICK_PROGRAMS = -p labcade-server $(if $(HAS_DISPLAY),-p labcade)
QUICK_NAMES = the server$(if $(USES_NATS), with the cluster)$(if $(HAS_DISPLAY), and the window)

# Each step of a build says what it is. Cargo's own bar shows how far the step is.
step = @printf '\n[%s] %s...\n' '$(1)' '$(2)' >&2

.PHONY: run lab cluster quick build optimised dist test test-all test-rust test-browser \
	test-programs test-real-time test-proxies test-dist test-large test-sketches survive fuzz bench bench-bots \
	test-kits kits \
	lint lint-scripts coverage doc animation embedded-files browser-client tools test-tools \
	deployment-tools clean

run: quick
	exec target/quick/labcade-server --open $(ARGS)

lab: quick
	exec target/quick/labcade-server --open --lab $(ARGS)

cluster: USES_NATS := yes
cluster: HAS_DISPLAY :=
cluster: quick
	@$(SETUP)/packages.sh cluster
	LABCADE_SERVER=target/quick/labcade-server exec deploy/cluster/local.sh $(ARGS)

quick: embedded-files
	$(call step,3/3,Building $(QUICK_NAMES))
	cargo build --locked --profile quick $(QUICK_PROGRAMS) $(if $(USES_NATS),,--no-default-features)

build: embedded-files
	$(call step,3/3,Building the server and both clients in target/release)
	cargo build --locked --release $(PROGRAMS)

# Unlike `build`, this fails without the browser client.
optimised: embedded-files browser-client
	$(call step,3/3,Building the server and both clients fully optimised)
	cargo build --locked --profile optimised $(PROGRAMS)

dist: optimised
	@$(SETUP)/packages.sh dist
	rm -rf target/dist
	deploy/dist/build.sh target/optimised target/dist

# The kits as a jar and a wheel. The server's own downloads are sources, which need neither.
kits:
	@$(SETUP)/packages.sh kits
	@kits/build.sh target/kits

# The first tier of tests. Every part runs, even if one fails.
test: test-tools browser-client
	@$(MAKE) --no-print-directory --keep-going -j1 test-rust test-kits test-browser

# The second tier adds whatever is slow, or needs more than the programs themselves.
test-all:
	@$(MAKE) --no-print-directory --keep-going -j1 \
		test doc test-real-time test-proxies test-dist test-large test-sketches survive

# The clients' tests and the browser's start the server that this builds.
test-programs: tools
	cargo test --locked --workspace --no-run

test-rust: test-tools test-programs
	@$(SETUP)/rust-tests.sh $(ARGS)

test-kits: test-tools test-programs kits
	python3 -B -m unittest discover --start-directory kits/tests

test-browser: test-tools browser-client test-programs kits
	npm --prefix $(BROWSER_TESTS) test

# Runs the tests that shorten the server's time-outs again, with the real ones.
test-real-time: test-tools test-programs
	LABCADE_TEST_REAL_TIME=1 cargo test --locked --workspace --test lab --test survive -- \
		cluster:: handshakes::

test-proxies: deployment-tools browser-client test-programs
	npm --prefix $(BROWSER_TESTS) run test-proxies

# Hosts a match from each package, and from `cargo install` of the last commit.
test-dist: dist deployment-tools test-programs
	LABCADE_DIST=$(CURDIR)/target/dist npm --prefix $(BROWSER_TESTS) run test-packages

# Ten thousand matches, a heat of 200, and round robins of 30 fighters and of 30 programs.
test-large: test-programs optimised
	LABCADE_MATCHES=10000 cargo test --locked --workspace --test memory
	LABCADE_SERVER_PROGRAM=$(CURDIR)/target/optimised/labcade-server \
		cargo test --locked --workspace --test lab -- --ignored --nocapture --test-threads 1

# Marks every copy of our own sketch, or those that ARGS name: make test-sketches ARGS="fuse fire".
test-sketches: test-tools test-programs
	LABCADE_COPIES="$(ARGS)" cargo test --locked --workspace --lib -- --ignored --nocapture every_copy

# ARGS name some of the tests: make survive ARGS=soak.
survive: test-programs optimised
	LABCADE_SEEDS=100 cargo test --locked --workspace --lib -- --nocapture $(or $(ARGS),simulation)
	LABCADE_SEEDS=30 LABCADE_SERVER_PROGRAM=$(CURDIR)/target/optimised/labcade-server \
		cargo test --locked --workspace --test lab -- --nocapture $(if $(filter-out term,$(ARGS)),--exact none,term::)
	LABCADE_FULL=1 LABCADE_TEST_REAL_TIME=1 \
		LABCADE_SERVER_PROGRAM=$(CURDIR)/target/optimised/labcade-server \
		cargo test --locked --workspace --test survive -- --nocapture --test-threads 1 $(ARGS)

# ARGS go to the server's benchmark, and leave out the clients': make bench ARGS="--baseline PATH".
bench: optimised test-tools $(COLYSEUS)/node_modules/.package-lock.json
	$(if $(findstring --cluster,$(ARGS)),@$(SETUP)/packages.sh cluster)
	cargo build --locked --release -p labcade-bench
	@node=$$($(SETUP)/node.sh) && NODE=$$node target/release/labcade-bench $(ARGS)
	$(if $(ARGS),,@client/examples/frames/run.sh)

# ARGS are a number of seeds, then one game if not both: make bench-bots ARGS="10 arena".
bench-bots: tools
	cargo run --locked --profile quick -p labcade-games --example bots -- $(ARGS)

# ARGS are seconds for each target, then any targets: make fuzz ARGS="60 replays arena".
fuzz: tools
	@$(SETUP)/packages.sh fuzz
	@server/fuzz/run.sh $(ARGS)

lint: lint-scripts
	cargo clippy --locked --workspace --all-targets -- -D warnings
	$(SETUP)/wasm.sh clippy

lint-scripts: test-tools $(COLYSEUS)/node_modules/.package-lock.json
	@$(SETUP)/lint.sh

coverage: tools
	@$(SETUP)/coverage.sh

doc: tools
	RUSTDOCFLAGS="-D warnings" cargo doc --locked --workspace --no-deps

animation: quick test-tools
	LABCADE_SERVER_PROGRAM=$(CURDIR)/target/quick/labcade-server \
		node --test-reporter=dot $(BROWSER_TESTS)/animation.js

# These are the first two steps of every build of the programs.
embedded-files:
	$(call step,1/3,Checking the tools and fetching the font and the page renderer)
	@$(MAKE) --no-print-directory tools
	$(call step,2/3,Building the browser client)
	@$(SETUP)/wasm.sh || echo "Building without the browser client; the other clients still work." >&2

browser-client: tools
	@$(SETUP)/wasm.sh

# The server's build script takes target/web to mean that make provides the browser client.
tools:
	@$(SETUP)/packages.sh build
	@mkdir -p target/web target/font
	@cargo run --quiet --locked -p labcade-prebuild -- npm-files || \
		echo "Building without the web pages and the pixel font." >&2

test-tools: tools $(BROWSER_TESTS)/node_modules/.package-lock.json
	@$(SETUP)/packages.sh test
	@$(SETUP)/processing.sh

deployment-tools: test-tools
	@$(SETUP)/packages.sh deployment
	@$(SETUP)/packages.sh dist

%/node_modules/.package-lock.json: %/package-lock.json | tools
	npm --prefix $* ci --no-audit --no-fund

clean:
	cargo clean
