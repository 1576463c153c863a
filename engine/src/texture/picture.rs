//! A texture, and the ways to read it.

use std::borrow::Cow;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock, PoisonError, RwLock, Weak};

use glam::UVec2;

use super::data::TextureData;
use crate::error::{Error, Result};
use crate::limits;

/// How a texture is read between and across its texels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Filter {
    /// Smooth close up, and free of shimmer far away. It is brilinear: two mip levels are mixed only near
    /// where they meet.
    #[default]
    Linear,
    /// The one texel under the pixel, for pixel art.
    Nearest,
    /// Like `Nearest` close up and like `Linear` far away: pixel art that does not shimmer.
    Pixelated,
    /// Smooth close up, with no mip levels: sharp far away, where it shimmers.
    Bilinear,
}

/// What UVs outside 0 to 1 show.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Wrap {
    /// The picture again.
    #[default]
    Repeat,
    /// The picture's edge, drawn out.
    Clamp,
    /// The picture again, every second copy reversed.
    Mirror,
}

/// An sRGB picture with alpha. UV (0, 0) is its top left corner. Clones share their data.
///
/// ```
/// let dark = [40, 40, 40, 255];
/// let light = [220, 220, 220, 255];
/// let checker = cubelet::Texture::new(2, 2, [dark, light, light, dark].as_flattened())?;
/// # Ok::<(), cubelet::Error>(())
/// ```
#[derive(Clone)]
pub struct Texture {
    /// The first texels. They never change, so textures of equal images can share them.
    data: Arc<TextureData>,
    handle: Arc<Handle>,
}

/// What the clones of one texture share with each other, and with no other texture.
#[derive(Default)]
struct Handle {
    source: Option<PathBuf>,
    /// The texels that have taken the place of the first. A frame holds on to those that it reads, so
    /// no other thread can change them under it.
    later: OnceLock<RwLock<Arc<TextureData>>>,
}

/// A way to a texture that does not keep it alive.
pub(crate) struct WeakTexture {
    data: Weak<TextureData>,
    handle: Weak<Handle>,
}

impl WeakTexture {
    pub fn upgrade(&self) -> Option<Texture> {
        Some(Texture { data: self.data.upgrade()?, handle: self.handle.upgrade()? })
    }
}

/// The texels that a texture has now.
pub(crate) type CurrentTexels<'a> = Cow<'a, Arc<TextureData>>;

impl Texture {
    /// A texture from red, green, blue and alpha bytes, top row first.
    pub fn new(width: u32, height: u32, rgba: &[u8]) -> Result<Self> {
        Self::check_size(width, height)?;
        check_bytes(width, height, rgba)?;
        let data = TextureData::new(UVec2::new(width, height), rgba.as_chunks().0);
        Ok(Self::sharing(Arc::new(data)))
    }

    /// Replaces the picture with another of the same size, in this texture and all its clones, at about
    /// the cost of copying it. Its mip levels are built again when a frame needs them.
    pub fn set_pixels(&self, rgba: &[u8]) -> Result {
        let mut current = self.later_texels().write().unwrap_or_else(PoisonError::into_inner);
        let size = current.size;
        check_bytes(size.x, size.y, rgba)?;
        if Arc::get_mut(&mut current).is_none() {
            *current = Arc::new(TextureData::empty(size));
        }
        let texels = Arc::get_mut(&mut current).expect("nothing else holds these texels");
        texels.replace(rgba.as_chunks().0);
        texels.is_replacement = true;
        Ok(())
    }

    /// Texels across.
    pub fn width(&self) -> u32 {
        self.size().x
    }

    /// Texels down.
    pub fn height(&self) -> u32 {
        self.size().y
    }

    pub(crate) fn check_size(width: u32, height: u32) -> Result<()> {
        if width == 0 || height == 0 {
            return Err(Error::new(format_args!("a texture cannot be {width}x{height}")));
        }
        limits::check("texels along a texture", width.max(height).into(), limits::TEXTURE_SIDE)
    }

    /// One texel of a texture that has just been loaded.
    #[inline]
    pub(crate) fn texel(&self, x: u32, y: u32) -> [u8; 4] {
        self.data.texel(x, y)
    }

    /// The size of the [current](Texture::current) texels. An edit of the file can change it.
    #[inline]
    pub(crate) fn size(&self) -> UVec2 {
        self.current().size
    }

    /// Whether it shows what [`Texture::set_pixels`] was given.
    #[inline]
    pub(crate) fn was_replaced(&self) -> bool {
        self.current().is_replacement
    }

    #[inline]
    pub(crate) fn current(&self) -> CurrentTexels<'_> {
        match self.handle.later.get() {
            Some(lock) => Cow::Owned(lock.read().unwrap_or_else(PoisonError::into_inner).clone()),
            None => Cow::Borrowed(&self.data),
        }
    }

    fn later_texels(&self) -> &RwLock<Arc<TextureData>> {
        self.handle.later.get_or_init(|| RwLock::new(self.data.clone()))
    }

    /// A texture of its own, whose texels are shared until it changes.
    pub(crate) fn sharing(data: Arc<TextureData>) -> Self {
        Self { data, handle: Arc::default() }
    }

    /// Makes this texture and all its clones show other texels, which may have another size.
    pub(crate) fn show(&self, texels: Arc<TextureData>) {
        *self.later_texels().write().unwrap_or_else(PoisonError::into_inner) = texels;
    }

    pub(crate) fn downgrade(&self) -> WeakTexture {
        WeakTexture { data: Arc::downgrade(&self.data), handle: Arc::downgrade(&self.handle) }
    }

    /// The picture, as the bytes that [`Texture::new`] takes.
    pub(crate) fn to_rgba(&self) -> Vec<u8> {
        bytemuck::cast_slice(&self.current().rows()).to_vec()
    }

    /// The absolute path of the file that this was loaded from, while it still shows that file.
    pub(crate) fn source(&self) -> Option<&Path> {
        self.handle.source.as_deref().filter(|_| !self.was_replaced())
    }

    /// A texture of its own, with the same first texels, that came from this file.
    pub(crate) fn with_source(self, path: PathBuf) -> Self {
        Self { handle: Arc::new(Handle { source: Some(path), later: OnceLock::new() }), ..self }
    }

    /// The same for all clones of one texture, and for no other that is alive.
    pub(crate) fn identity(&self) -> usize {
        Arc::as_ptr(&self.handle).addr()
    }
}

fn check_bytes(width: u32, height: u32, rgba: &[u8]) -> Result {
    let needed = 4 * width as usize * height as usize;
    let given = rgba.len();
    if given != needed {
        return Err(format!("a {width}x{height} texture needs {needed} bytes, not {given}").into());
    }
    Ok(())
}

impl fmt::Debug for Texture {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Texture({}x{})", self.width(), self.height())
    }
}
