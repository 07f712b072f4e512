//! Turning an SVG into pixels, with the bundled font alone.

use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::{Font, FontData, FontKey, FontResolver, Options, Resolvers, Tree};

use crate::error::Error;

/// Image pixels for each of the SVG's: 192 to the inch.
const ZOOM: f32 = 2.0;

struct BundledFont;

impl FontResolver for BundledFont {
    fn select_font(&self, _: &Font) -> Option<FontKey> {
        Some(FontKey(0))
    }

    fn select_fallback(&self, _: char, _: &Font, _: &[FontKey]) -> Option<FontKey> {
        None
    }

    fn load(&self, _: FontKey) -> Option<FontData> {
        Some(FontData::new(dejavu::sans::regular(), 0))
    }
}

pub(crate) fn from_svg(svg: &str) -> Result<Vec<u8>, Error> {
    let resolvers = Resolvers { font: &BundledFont, ..Resolvers::default() };
    let tree = Tree::from_str(svg, &Options::default(), &resolvers).map_err(Error::drawing)?;
    let size = tree.size();
    let mut image = Pixmap::new((size.width() * ZOOM) as u32, (size.height() * ZOOM) as u32)
        .ok_or_else(|| Error::drawing("the image is too large"))?;
    resvg::render(&tree, Transform::from_scale(ZOOM, ZOOM), &mut image.as_mut());
    image.encode_png().map_err(Error::drawing)
}
