//! A small ECS game engine that draws 3D on the CPU.
//!
//! Its goals, in order: to be fast with no GPU, to draw the same pixels on every machine, and to be
//! a pleasure to read.
//!
//! ```no_run
#![doc = include_str!("../examples/cube.rs")]
//! ```
//!
//! An [`App`] holds a plain [`hecs::World`]. Every entity with a [`Transform`] and a [`Mesh`] is
//! drawn, through the entity that has a [`Camera`]. A *system* is a function that gets the
//! [`Context`] and runs in its [`Stage`] of each frame. [`App::launch`] opens a window, and
//! [`App::step`] runs one frame without one, which is all that a test needs.
//!
//! | for | see |
//! |---|---|
//! | places and motion | [`Transform`], [`Parent`], [`Spin`], [`Tween`], [`Time`], [`Smooth`] |
//! | looks | [`Material`], [`Tint`], [`Texture`], [`Sun`], [`PointLight`], [`Environment`] |
//! | effects | [`Shader`], [`PostEffect`], [`Emitter`], [`Billboard`], [`TreeTint`], [`Hidden`] |
//! | cameras | [`Camera`], [`Viewport`], [`RenderTarget`], [`Layers`], [`RenderScale`], [`FrameData`] |
//! | files | [`Model`], [`AnimationPlayer`], [`Prefab`], [`Context::load_scene`], [`Context::save_scene`], [`save_json`] |
//! | playing | [`Input`], [`FlyControl`], [`Collider`], [`Character`], [`Ray`], [`Hud`], [`Gizmos`] |
//! | menus and panels | [`Ui`], [`Theme`] |
//! | a game's parts | [`Resources`], [`Events`], [`App::add_system_if`], [`Timer`], [`Random`] |
//! | sound | [`Audio`], [`Sound`], [`AudioSource`] |
//! | finding mistakes | [`Options::inspect`], [`Context::explain`], [`Context::tweak`], [`Model::describe`] |
//! | running and testing | [`Options`], [`Frame`], [`RenderSettings`], [`limits`] |
//!
//! Space is right-handed, with +Y up and -Z forward. Angles are radians. The manual is in the
//! crate's `docs` folder.
//!
//! # Features
//!
//! `window` opens real windows and sound devices, and `gamepad` reads real pads; both are on by default. On Linux,
//! `gamepad` needs libudev-dev to build. With neither, the engine needs no system library.
//! The decoders `compressed-sound`, `draco` and `webp` are on by default too, and so is the `inspector`.
//! Three are off by default: `ktx2` reads KTX2 textures, `navigation` finds paths, and `rigid-bodies` adds the component `RigidBody`.

#![warn(missing_docs)]

mod app;
mod assets;
mod audio;
mod clock;
mod color;
mod error;
mod frame;
mod geometry;
mod input;
pub mod limits;
mod loaded;
mod material;
mod mesh;
mod noise;
mod overlay;
#[cfg(target_family = "wasm")]
mod page;
mod physics;
mod platform;
mod random;
mod raster;
mod recycle;
mod render;
mod scene;
pub mod shader;
mod simd;
mod stamp;
mod texture;
mod transform;
mod ui;
mod workers;

pub use {glam, hecs};

#[cfg(feature = "inspector")]
pub use app::Inspector;
pub use app::{
    App, Commands, Context, Events, Flag, Options, Reloaded, Resources, Stage, SystemResult, Time,
    Timer, WindowSettings,
};
pub use assets::{
    Model, ModelInstance, Prefab, PrefabInstance, asset_path, load_json, player_path, save_json,
};
pub use audio::{Audio, AudioSource, Sound, Voice};
pub use color::{Color, Tint};
pub use error::{Error, Result};
pub use frame::Frame;
pub use geometry::Aabb;
pub use input::{
    Control, Controls, Device, Drag, FlyControl, FollowControl, Input, InputEvent, Key, Modifier,
    MouseAxis, MouseButton, OrbitControl, PadAxis, PadButton, Rumble, Signal,
};
pub use material::{AlphaMode, MapKind, Material, TextureMap};
pub use mesh::{Mesh, MeshBuilder};
pub use noise::noise;
pub use overlay::{Anchor, Font, Gizmos, Hud, HudItem};
#[cfg(feature = "rigid-bodies")]
pub use physics::RigidBody;
#[cfg(feature = "navigation")]
pub use physics::Route;
pub use physics::{Character, Collider, Collision, Hit, Ray, Slide};
pub use random::Random;
pub use render::{Counts, FrameData, RenderScale, RenderSettings, ViewMode};
pub use scene::{
    AmbientOcclusion, AnimationLayer, AnimationPlayer, Billboard, Camera, Ease, Emitter,
    Environment, Fog, Handedness, Hidden, LayerStart, Layers, ModelPart, MorphWeights, Name,
    NoShadowCasting, NoShadowReceiving, Opacity, Parent, PointLight, PostEffects, Projection,
    RenderTarget, Repeat, Sky, Smooth, Spin, SpotLight, Sun, ToneMapping, TreeMaterial, TreeTint,
    Tween, Viewport,
};
pub use shader::{PostEffect, Shader, ShaderParameters};
pub use simd::SimdLevel;
pub use texture::{Filter, Panorama, Texture, Wrap};
pub use transform::Transform;
pub use ui::{Menu, Skin, Theme, TouchControl, Ui};

/// Everything a game usually names: `use cubelet::prelude::*;`.
pub mod prelude {
    #[cfg(feature = "rigid-bodies")]
    #[doc(no_inline)]
    pub use crate::RigidBody;
    #[cfg(feature = "navigation")]
    #[doc(no_inline)]
    pub use crate::Route;
    #[doc(no_inline)]
    pub use crate::{
        Aabb, AlphaMode, AmbientOcclusion, Anchor, AnimationPlayer, App, Audio, AudioSource,
        Billboard, Camera, Character, Collider, Collision, Color, Commands, Context, Control,
        Controls, Counts, Drag, Ease, Emitter, Environment, Events, Filter, Flag, FlyControl, Fog,
        FollowControl, Font, Frame, Gizmos, Handedness, Hidden, Hit, Hud, Input, InputEvent, Key,
        Layers, MapKind, Material, Mesh, Model, ModelInstance, ModelPart, Modifier, MorphWeights,
        MouseAxis, MouseButton, Name, NoShadowCasting, NoShadowReceiving, Opacity, Options,
        OrbitControl, PadAxis, PadButton, Panorama, Parent, PointLight, PostEffect, PostEffects,
        Prefab, PrefabInstance, Projection, Random, Ray, Reloaded, RenderScale, RenderSettings,
        RenderTarget, Repeat, Resources, Result, Rumble, Shader, ShaderParameters, Skin, Sky,
        Slide, Smooth, Sound, Spin, SpotLight, Stage, Sun, Texture, TextureMap, Theme, Time, Timer,
        Tint, ToneMapping, Transform, TreeMaterial, TreeTint, Tween, Ui, ViewMode, Viewport, Voice,
        Wrap,
    };
    #[doc(no_inline)]
    pub use {
        glam::{Quat, Vec2, Vec3, Vec4, vec2, vec3, vec4},
        hecs::{Entity, World},
    };
}

/// The manual's code runs as doctests.
#[cfg(doctest)]
mod manual {
    macro_rules! pages {
        ($($name:ident $file:literal),*) => {
            $(#[doc = include_str!(concat!("../docs/", $file))] mod $name {})*
        };
    }
    #[cfg(feature = "rigid-bodies")]
    pages!(rigid_bodies "rigid-bodies.md");
    #[cfg(feature = "navigation")]
    pages!(navigation "navigation.md");
    pages!(
        animation "animation.md", levels "levels.md", characters "characters.md",
        collisions "collisions.md", hud "hud.md", input "input.md", materials "materials.md",
        models "models.md", scene_format "scene-format.md", testing "testing.md",
        menus "menus.md", sound "sound.md", tutorial "tutorial.md", concepts "concepts.md",
        structure "structure.md", shaders "shaders.md", cameras "cameras.md",
        particles "particles.md", web "web.md", inspector "inspector.md"
    );
}
