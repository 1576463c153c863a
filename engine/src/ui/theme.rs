//! How menus look and sound.

use crate::audio::AudioSource;
use crate::color::Color;
use crate::texture::Texture;

/// The colours, sizes and sounds of menus. Their font is the [HUD's](crate::Hud::set_font).
///
/// Sizes are pixels in a frame of 1280 by 720. Menus [grow and shrink](crate::Hud::scale_to_fit) with the frame.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Theme {
    /// Covers the whole frame behind a menu.
    pub backdrop: Color,
    /// The menu's own background.
    pub panel: Color,
    /// The background of a widget.
    pub widget: Color,
    /// Text.
    pub text: Color,
    /// Marks the widget that has the focus, and what is switched on.
    pub accent: Color,
    /// Marks a control that is bound twice.
    pub warning: Color,
    /// The em of text. The default is 20.
    pub text_size: f32,
    /// The height of a widget. The default is 42.
    pub row_height: f32,
    /// The gap between widgets. The default is 6.
    pub spacing: f32,
    /// The radius of a widget's corners. The default is 8.
    pub rounding: f32,
    /// A picture in place of the colour `panel`.
    pub panel_skin: Option<Skin>,
    /// A picture in place of the colour `widget`.
    pub widget_skin: Option<Skin>,
    /// A picture for the widget that has the focus. Without it, that gets a ring of the colour `accent`.
    pub focus_skin: Option<Skin>,
    /// Played when the focus moves or a slider steps.
    pub move_sound: Option<AudioSource>,
    /// Played when something is pressed or chosen.
    pub press_sound: Option<AudioSource>,
}

/// A picture that is [cut into nine](crate::HudItem::sliced), so that it fits a box of any size.
#[derive(Clone, Debug)]
pub struct Skin {
    pub(super) texture: Texture,
    pub(super) border: f32,
}

impl Skin {
    /// `border` is how many texels along each side are not stretched. Each covers one of the theme's pixels.
    pub fn new(texture: &Texture, border: f32) -> Self {
        Self { texture: texture.clone(), border }
    }
}

impl Default for Theme {
    fn default() -> Self {
        Self {
            backdrop: Color::BLACK.with_alpha(0.7),
            panel: Color::hex(0x141722),
            widget: Color::hex(0x252a3c),
            text: Color::hex(0xe8ebf5),
            accent: Color::hex(0x5cc8ff),
            warning: Color::hex(0xff7a6b),
            text_size: 20.0,
            row_height: 42.0,
            spacing: 6.0,
            rounding: 8.0,
            panel_skin: None,
            widget_skin: None,
            focus_skin: None,
            move_sound: None,
            press_sound: None,
        }
    }
}
