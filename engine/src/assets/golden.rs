//! Comparing a frame with a picture that is known to be right.

use std::path::Path;

use crate::error::{Error, Result};
use crate::frame::Frame;
use crate::texture::Texture;

const DIFFERENCE: u32 = 0xff00ff;

impl Frame {
    /// Asserts that every pixel equals that of a PNG file.
    ///
    /// # Panics
    /// If not. Beside `name.png` it first writes this frame as `name.actual.png`, which can be
    /// renamed to accept it, and `name.diff.png`, with the differing pixels in magenta.
    #[track_caller]
    pub fn assert_matches(&self, golden: impl AsRef<Path>) {
        let golden = golden.as_ref();
        let Err(mismatch) = self.compare(golden) else { return };
        let actual = golden.with_extension("actual.png");
        match self.save(&actual) {
            Ok(()) => panic!("{mismatch}; the frame is in {}", actual.display()),
            Err(unsaved) => panic!("{mismatch}; {unsaved}"),
        }
    }

    fn compare(&self, golden: &Path) -> Result {
        let expected = Texture::load(golden)?;
        let (width, height) = (expected.width(), expected.height());
        if (width, height) != (self.width(), self.height()) {
            let sizes = format_args!("{width}x{height}, not {}x{}", self.width(), self.height());
            return Err(Error::new(sizes).at(golden.display()));
        }
        let (mut marked, mut differing) = (self.clone(), 0);
        let expected = expected.to_rgba();
        for (pixel, texel) in marked.resize(width, height).iter_mut().zip(expected.chunks(4)) {
            let same = *pixel == u32::from_be_bytes([0, texel[0], texel[1], texel[2]]);
            let dimmed = (*pixel >> 2) & 0x3f3f3f;
            *pixel = if same { dimmed } else { DIFFERENCE };
            differing += u64::from(!same);
        }
        if differing == 0 {
            return Ok(());
        }
        let diff = golden.with_extension("diff.png");
        let marks = match marked.save(&diff) {
            Ok(()) => format!("they are marked in {}", diff.display()),
            Err(unsaved) => unsaved.to_string(),
        };
        let all = self.pixels().len();
        Err(Error::new(format_args!("{differing} of {all} pixels differ; {marks}"))
            .at(golden.display()))
    }
}
