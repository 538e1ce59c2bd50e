# Every target does its own set-up. ARGS go to the server: make run ARGS="--levels my-packs".

SETUP := deploy/setup
BROWSER_TESTS := client/browser-tests
COLYSEUS := server/bench/colyseus
ARGS ?=

# rustup's usual place, for a shell that was open before it was installed, and Debian's for
# nats-server and nginx.
export PATH := $(PATH):$(HOME)/.cargo/bin:/usr/sbin

.PHONY: run lab cluster build test dist test-dist survive fuzz bench lint coverage doc browser-client tools test-tools clean

run: build
	exec target/release/labcade-server --open $(ARGS)

lab: build
	exec target/release/labcade-server --open --lab $(ARGS)

cluster: build
	@$(SETUP)/packages.sh cluster
	exec deploy/cluster/local.sh $(ARGS)

build: tools
	@$(SETUP)/wasm.sh || echo "Building without the browser client; the other clients still work." >&2
	cargo build --locked --release -p labcade-server
	cargo build --locked --release -p labcade -p labcade-term

# The clients' tests start the server that is built beside them.
test: test-tools browser-client
	cargo test --locked --workspace --no-fail-fast
	npm --prefix $(BROWSER_TESTS) test

# Unlike `build`, it fails without the browser client or the font.
dist: browser-client build
	@$(SETUP)/packages.sh dist
	rm -rf target/dist
	deploy/dist/build.sh target/release target/dist

# Hosts a match from each of those packages, and from `cargo install` of the last commit.
test-dist: dist test-tools
	LABCADE_DIST=$(CURDIR)/target/dist node --test --test-reporter=spec $(BROWSER_TESTS)/packages.test.js

# ARGS name some of the tests: make survive ARGS=soak.
survive: tools
	cargo build --locked --release -p labcade-server
	LABCADE_SEEDS=100 cargo test --locked -p labcade-server --lib -- --nocapture $(or $(ARGS),simulation)
	LABCADE_FULL=1 LABCADE_SERVER_PROGRAM=$(CURDIR)/target/release/labcade-server \
		cargo test --locked -p labcade-server --test survive -- --nocapture --test-threads 1 $(ARGS)

# ARGS go to the server's benchmark, and leave out the clients': make bench ARGS="--rounds 5 --seconds 20".
bench: build test-tools $(COLYSEUS)/node_modules/.package-lock.json
	$(if $(findstring --cluster,$(ARGS)),@$(SETUP)/packages.sh cluster)
	cargo build --locked --release -p labcade-bench
	@node=$$($(SETUP)/node.sh) && NODE=$$node target/release/labcade-bench $(ARGS)
	$(if $(ARGS),,@client/examples/frames/run.sh)

# ARGS are seconds for each target, then any targets: make fuzz ARGS="60 replays arena".
fuzz: tools
	@$(SETUP)/packages.sh fuzz
	@server/fuzz/run.sh $(ARGS)

lint: test-tools $(COLYSEUS)/node_modules/.package-lock.json
	@$(SETUP)/lint.sh

coverage: tools
	@$(SETUP)/coverage.sh

doc: tools
	RUSTDOCFLAGS="-D warnings" cargo doc --locked --workspace --no-deps

browser-client: tools
	@$(SETUP)/wasm.sh

tools:
	@$(SETUP)/packages.sh build
	@mkdir -p target/web target/font
	@cargo run --quiet --locked -p labcade-prebuild -- npm-files || echo "Building without the web pages and the pixel font." >&2

test-tools: tools $(BROWSER_TESTS)/node_modules/.package-lock.json
	@$(SETUP)/packages.sh test
	@$(SETUP)/packages.sh dist

%/node_modules/.package-lock.json: %/package-lock.json | tools
	npm --prefix $* ci --no-audit --no-fund

clean:
	cargo clean
