//! TrueType and OpenType files.

use std::path::Path;
use std::sync::Arc;

use super::watched::{self, Decode};
use crate::error::Result;
use crate::overlay::{Font, FontData};

impl Decode for FontData {
    fn decode(bytes: Vec<u8>, path: &Path) -> Result<Arc<Self>> {
        let font = Font::decode(bytes).map_err(|error| error.at(path.display()))?;
        Ok(font.0.data().clone())
    }
}

impl Font {
    /// Reads a TrueType or OpenType file. Of a collection, it takes the first font.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        watched::load(path.as_ref()).map(Self)
    }
}
