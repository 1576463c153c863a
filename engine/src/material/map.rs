//! The kinds of texture that a material has.

/// Declares an enum together with a list of its variants, so that the list cannot miss one.
macro_rules! listed_enum {
    ($(#[$about:meta])* pub enum $name:ident { $($(#[$doc:meta])* $variant:ident,)* }) => {
        $(#[$about])*
        pub enum $name {
            $($(#[$doc])* $variant,)*
        }

        impl $name {
            /// Every variant, in the order of its index.
            pub(crate) const ALL: [Self; [$($name::$variant),*].len()] = [$(Self::$variant),*];
        }
    };
}

listed_enum! {
    /// What a texture of a [`Material`](crate::Material) stands for. The channels are glTF's.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    #[non_exhaustive]
    pub enum MapKind {
        /// sRGB with alpha. It multiplies the colour.
        Color,
        /// Linear. Blue multiplies the metallic factor, and green the roughness.
        MetallicRoughness,
        /// Linear. A normal in tangent space: red points along growing u, and green up the picture.
        Normal,
        /// Linear. Red multiplies the light that comes from all sides.
        Occlusion,
        /// sRGB. It multiplies the emissive colour.
        Emissive,
    }
}
