//! Lets a plain `cargo build` link the module on macOS, where symbols left to the interpreter need a flag.

fn main() {
    pyo3_build_config::add_extension_module_link_args();
}
