//! The manual's Rust samples, run as doctests.

macro_rules! pages {
    ($($name:ident: $path:literal,)*) => {$(
        #[cfg(doctest)]
        #[doc = include_str!(concat!("../../", $path))]
        mod $name {}
    )*};
}

pages! {
    readme: "README.md",
    models: "docs/models.md",
    noise: "docs/noise.md",
    rust: "docs/rust.md",
    tutorial: "docs/tutorial.md",
}
