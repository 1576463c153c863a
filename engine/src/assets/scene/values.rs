//! How single values are written in a scene file: numbers, vectors, colours, angles and words.

use std::fmt;
use std::marker::PhantomData;

use glam::{DVec4, Quat, Vec2, Vec3, Vec4};
use serde::de::{self, SeqAccess, Unexpected, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser};

use crate::color::Color;
use crate::scene::{Handedness, Spin, ToneMapping, Transform};
use crate::texture::{Filter, Wrap};

/// A `T` as a scene file has it. Every number read or written is finite as an `f32`, and a
/// written value reads back to the same bits.
#[derive(Clone, Copy, Default)]
pub(super) struct Json<T>(pub T);

impl<T: PartialEq> Json<T> {
    /// A key to write, unless its value is the default.
    pub fn unless(value: T, default: T) -> Option<Self> {
        (value != default).then_some(Self(value))
    }

    /// The value of a key that was read, or the default if there was none.
    pub fn or(key: Option<Self>, default: T) -> T {
        key.map_or(default, |Self(value)| value)
    }
}

/// The forms that a value may take. `None` refuses a form.
pub(super) trait JsonValue: Sized {
    /// Completes "expected ...".
    const EXPECTED: &'static str;

    fn from_number(_: f64) -> Option<Self> {
        None
    }

    fn from_numbers(_: &[f64]) -> Option<Self> {
        None
    }

    fn from_text(_: &str) -> Option<Self> {
        None
    }

    fn write<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error>;
}

impl<T: JsonValue> Serialize for Json<T> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        self.0.write(out)
    }
}

impl<'de, T: JsonValue> Deserialize<'de> for Json<T> {
    #[inline]
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_any(Reader(PhantomData)).map(Self)
    }
}

struct Reader<T>(PhantomData<T>);

impl<T: JsonValue> Reader<T> {
    #[inline]
    fn number<E: de::Error>(self, number: f64) -> Result<T, E> {
        if !(number as f32).is_finite() {
            return Err(E::custom(format_args!("{number:e} is too large")));
        }
        T::from_number(number).ok_or_else(|| Self::refuse(number))
    }

    #[cold]
    fn refuse<E: de::Error>(found: impl fmt::Display) -> E {
        E::custom(format_args!("expected {}, found {found}", T::EXPECTED))
    }
}

impl<'de, T: JsonValue> Visitor<'de> for Reader<T> {
    type Value = T;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(T::EXPECTED)
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<T, E> {
        self.number(number)
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<T, E> {
        self.number(number as f64)
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<T, E> {
        self.number(number as f64)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
        T::from_text(text).ok_or_else(|| Self::refuse(Unexpected::Str(text)))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<T, A::Error> {
        let (mut numbers, mut count) = ([0.0; 4], 0);
        while let Some(Json(number)) = list.next_element()? {
            *numbers.get_mut(count).ok_or_else(|| Self::refuse("more than 4 numbers"))? = number;
            count += 1;
        }
        let numbers = &numbers[..count];
        T::from_numbers(numbers).ok_or_else(|| Self::refuse(format_args!("{numbers:?}")))
    }
}

/// JSON has no way to write NaN and infinity, and serde_json would write `null`.
fn check_finite<E: ser::Error>(number: f32) -> Result<(), E> {
    match number.is_finite() {
        true => Ok(()),
        false => Err(E::custom(format_args!("{number} cannot be saved"))),
    }
}

impl JsonValue for f64 {
    const EXPECTED: &'static str = "a number";

    fn from_number(number: f64) -> Option<Self> {
        Some(number)
    }

    fn write<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        check_finite(*self as f32)?;
        out.serialize_f64(*self)
    }
}

impl JsonValue for f32 {
    const EXPECTED: &'static str = "a number";

    fn from_number(number: f64) -> Option<Self> {
        Some(number as f32)
    }

    fn write<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        check_finite(*self)?;
        out.serialize_f32(*self)
    }
}

impl JsonValue for u32 {
    const EXPECTED: &'static str = "a whole number, 0 or more";

    /// Scripts often write `3.0` for 3.
    fn from_number(number: f64) -> Option<Self> {
        (f64::from(number as u32) == number).then_some(number as u32)
    }

    fn write<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_u32(*self)
    }
}

impl JsonValue for Vec2 {
    const EXPECTED: &'static str = "[u, v]";

    fn from_numbers(numbers: &[f64]) -> Option<Self> {
        narrow(numbers).map(Self::from_array)
    }

    fn write<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        self.to_array().map(Json).serialize(out)
    }
}

impl JsonValue for Vec3 {
    const EXPECTED: &'static str = "[x, y, z]";

    fn from_numbers(numbers: &[f64]) -> Option<Self> {
        narrow(numbers).map(Self::from_array)
    }

    fn write<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        self.to_array().map(Json).serialize(out)
    }
}

impl JsonValue for Vec4 {
    const EXPECTED: &'static str = "[x, y, z, w]";

    fn from_numbers(numbers: &[f64]) -> Option<Self> {
        narrow(numbers).map(Self::from_array)
    }

    fn write<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        self.to_array().map(Json).serialize(out)
    }
}

fn narrow<const N: usize>(numbers: &[f64]) -> Option<[f32; N]> {
    Some(<[f64; N]>::try_from(numbers).ok()?.map(|number| number as f32))
}

impl JsonValue for Color {
    const EXPECTED: &'static str = "a colour: \"#rrggbb\", [r, g, b] or [r, g, b, a]";

    fn from_numbers(numbers: &[f64]) -> Option<Self> {
        let opaque = narrow(numbers).map(|[r, g, b]| Self::rgb(r, g, b));
        opaque.or_else(|| narrow(numbers).map(|[r, g, b, a]| Self::rgba(r, g, b, a)))
    }

    fn from_text(text: &str) -> Option<Self> {
        // `from_str_radix` would take a sign.
        let digits =
            text.strip_prefix('#').filter(|hex| hex.len() == 6 && !hex.starts_with('+'))?;
        u32::from_str_radix(digits, 16).ok().map(Self::hex)
    }

    fn write<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let hex = self.to_hex();
        if Self::hex(hex) == *self {
            return out.collect_str(&format_args!("#{hex:06x}"));
        }
        let channels = if self.a == 1.0 { 3 } else { 4 };
        self.to_array().map(Json)[..channels].serialize(out)
    }
}

/// Radians in memory and degrees in the file.
#[derive(Clone, Copy)]
pub(super) struct Angle(pub f32);

fn radians(degrees: f64) -> f32 {
    degrees.to_radians() as f32
}

impl JsonValue for Angle {
    const EXPECTED: &'static str = "an angle in degrees";

    fn from_number(degrees: f64) -> Option<Self> {
        Some(Self(radians(degrees)))
    }

    /// Writes 60 and not 60.0000016, where both mean the same `f32`.
    fn write<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let exact = f64::from(self.0).to_degrees();
        let mut rounded = [1e3, 1e7].into_iter().map(|steps| (exact * steps).round() / steps);
        rounded.find(|&degrees| radians(degrees) == self.0).unwrap_or(exact).write(out)
    }
}

impl JsonValue for Spin {
    const EXPECTED: &'static str = "[x, y, z] in degrees a second";

    fn from_numbers(numbers: &[f64]) -> Option<Self> {
        Some(Self(Vec3::from_array(<[f64; 3]>::try_from(numbers).ok()?.map(radians))))
    }

    fn write<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        self.0.to_array().map(|speed| Json(Angle(speed))).serialize(out)
    }
}

impl JsonValue for Quat {
    const EXPECTED: &'static str = "[yaw, pitch, roll], or a quaternion [x, y, z, w] that is not 0";

    fn from_numbers(numbers: &[f64]) -> Option<Self> {
        if let &[yaw, pitch, roll] = numbers {
            let [yaw, pitch, roll] = [yaw, pitch, roll].map(radians);
            return Some(Transform::IDENTITY.with_yaw_pitch_roll(yaw, pitch, roll).rotation);
        }
        let given = DVec4::from_array(numbers.try_into().ok()?);
        // Normalizing a saved quaternion once more would move its last bit, and then pixels.
        let is_unit = (given.length_squared() - 1.0).abs() < 1e-4;
        let unit = if is_unit { given } else { given.try_normalize()? };
        Some(Self::from_vec4(unit.as_vec4()))
    }

    fn write<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        if self.to_array() == [0.0; 4] {
            return Err(ser::Error::custom("a quaternion of 0 cannot be saved"));
        }
        self.to_array().map(Json).serialize(out)
    }
}

/// An [`AlphaMode`](crate::AlphaMode) without its cutoff, which is a key of its own.
#[derive(Clone, Copy)]
pub(super) enum AlphaKind {
    Opaque,
    Mask,
    Blend,
    Add,
}

macro_rules! words {
    ($kind:ty: $first:ident = $first_word:literal $(, $variant:ident = $word:literal)*) => {
        impl JsonValue for $kind {
            const EXPECTED: &'static str = concat!('"', $first_word, '"' $(, " or \"", $word, '"')*);

            fn from_text(text: &str) -> Option<Self> {
                match text {
                    $first_word => Some(Self::$first),
                    $($word => Some(Self::$variant),)*
                    _ => None,
                }
            }

            fn write<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
                out.serialize_str(match self {
                    Self::$first => $first_word,
                    $(Self::$variant => $word,)*
                })
            }
        }
    };
}

words!(AlphaKind: Opaque = "opaque", Mask = "mask", Blend = "blend", Add = "add");
words!(Filter: Linear = "linear", Nearest = "nearest", Pixelated = "pixelated", Bilinear = "bilinear");
words!(Handedness: Right = "right", Left = "left");
words!(ToneMapping: None = "none", Neutral = "neutral", Agx = "agx");
words!(Wrap: Repeat = "repeat", Clamp = "clamp", Mirror = "mirror");

#[cfg(test)]
mod tests {
    use super::*;

    fn text<T: JsonValue>(value: T) -> String {
        serde_json::to_string(&Json(value)).unwrap()
    }

    fn reread<T: JsonValue>(value: T) -> T {
        serde_json::from_str::<Json<T>>(&text(value)).unwrap().0
    }

    #[test]
    fn numbers_angles_and_rotations_read_back_to_the_same_bits() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let number = f32::from_bits(random.u32(..));
            if number.is_finite() {
                assert_eq!(reread(number).to_bits(), number.to_bits());
            }
            let [x, y, z, w] = [(); 4].map(|()| random.f32() * 20.0 - 10.0);
            assert_eq!(reread(Angle(x)).0, x);
            let rotation = Quat::from_xyzw(x, y, z, w).normalize();
            assert_eq!(reread(rotation), rotation);
        }
    }

    #[test]
    fn values_are_written_as_people_would() {
        assert_eq!(text(Angle(60f32.to_radians())), "60.0");
        assert_eq!(text(Color::hex(0x0a1b2c)), "\"#0a1b2c\"");
        assert_eq!(text(Color::rgb(0.2, 0.5, 3.0)), "[0.2,0.5,3.0]");
        assert_eq!(text(Color::WHITE.with_alpha(0.5)), "[1.0,1.0,1.0,0.5]");
    }
}
