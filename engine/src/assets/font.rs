//! TrueType and OpenType files.

use std::path::Path;
use std::sync::Arc;

use super::foreign;
use super::watched::{self, Decode};
use crate::error::Result;
use crate::overlay::{Font, FontData};

impl Decode for FontData {
    fn decode(bytes: Vec<u8>, path: &Path) -> Result<Arc<Self>> {
        let font = foreign::FONTS.check(&bytes, Some(path)).and_then(|()| Font::parse(bytes));
        let font = font.map_err(|error| error.at(path.display()))?;
        Ok(font.0.data().clone())
    }
}

impl Font {
    /// Reads a TrueType or OpenType file. Of a collection, it takes the first font.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        watched::load(path.as_ref()).map(Self)
    }

    /// Reads such a font from memory, such as one from `include_bytes!`.
    pub fn decode(bytes: impl Into<Vec<u8>>) -> Result<Self> {
        let bytes = bytes.into();
        foreign::FONTS.check(&bytes, None)?;
        Self::parse(bytes)
    }
}
