//! Labcade's client for the window and the browser.

fn main() {
    labcade::main();
}
