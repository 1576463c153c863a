//! TrueType and OpenType files.

use std::path::Path;

use super::file;
use crate::error::Result;
use crate::overlay::Font;

impl Font {
    /// Reads a TrueType or OpenType file. Of a collection, it takes the first font.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::decode(file::read(path)?).map_err(|error| error.at(path.display()))
    }
}
