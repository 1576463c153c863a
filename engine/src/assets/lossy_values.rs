//! Finding the values that JSON has no way to write.
//!
//! serde_json writes NaN and infinity as `null`, and `Some(None)` and `Some(())` too. Inside an
//! `Option`, each of them would come back as `None`.

use serde::Serialize;
use serde::ser::{self, Serializer};
use serde_json::Error;

/// How many of each kind a value holds.
#[derive(Default, PartialEq)]
pub(super) struct LossyValues {
    nans: u64,
    infinities: u64,
    negative_infinities: u64,
    hollow_options: u64,
    /// Whether the next value is the whole content of a `Some`.
    is_in_some: bool,
}

impl LossyValues {
    pub fn of(value: &impl Serialize) -> Self {
        let mut found = Self::default();
        // Writing the value as JSON gives the same error.
        _ = value.serialize(&mut found);
        found
    }

    /// What the first kind that was found is called.
    pub fn first(&self) -> Option<&'static str> {
        let kinds = [
            (self.nans, "NaN"),
            (self.infinities + self.negative_infinities, "an infinite number"),
            (self.hollow_options, "a `Some` that holds nothing"),
        ];
        kinds.into_iter().find(|&(count, _)| count > 0).map(|(_, name)| name)
    }

    fn enter(&mut self) -> Result<&mut Self, Error> {
        self.is_in_some = false;
        Ok(self)
    }
}

/// Methods for values that are never lossy, and for those that hold others.
macro_rules! methods {
    (plain: $($name:ident($($kind:ty),*))*) => {$(
        fn $name(self, $(_: $kind),*) -> Result<(), Error> {
            self.enter().map(drop)
        }
    )*};
    (compound: $($name:ident($($kind:ty),*))*) => {$(
        fn $name(self, $(_: $kind),*) -> Result<Self, Error> {
            self.enter()
        }
    )*};
}

type Name = &'static str;

impl Serializer for &mut LossyValues {
    type Ok = ();
    type Error = Error;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeMap = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    methods!(plain:
        serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) serialize_i64(i64) serialize_i128(i128)
        serialize_u8(u8) serialize_u16(u16) serialize_u32(u32) serialize_u64(u64) serialize_u128(u128)
        serialize_bool(bool) serialize_char(char) serialize_str(&str) serialize_bytes(&[u8])
        serialize_unit_variant(Name, u32, Name)
    );
    methods!(compound:
        serialize_seq(Option<usize>) serialize_map(Option<usize>) serialize_tuple(usize)
        serialize_struct(Name, usize) serialize_tuple_struct(Name, usize)
        serialize_struct_variant(Name, u32, Name, usize) serialize_tuple_variant(Name, u32, Name, usize)
    );

    fn serialize_f32(self, number: f32) -> Result<(), Error> {
        self.serialize_f64(number.into())
    }

    fn serialize_f64(self, number: f64) -> Result<(), Error> {
        self.nans += u64::from(number.is_nan());
        self.infinities += u64::from(number == f64::INFINITY);
        self.negative_infinities += u64::from(number == f64::NEG_INFINITY);
        self.enter().map(drop)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<(), Error> {
        self.is_in_some = true;
        value.serialize(self)
    }

    fn serialize_unit(self) -> Result<(), Error> {
        self.hollow_options += u64::from(self.is_in_some);
        self.enter().map(drop)
    }

    fn serialize_none(self) -> Result<(), Error> {
        self.serialize_unit()
    }

    fn serialize_unit_struct(self, _: Name) -> Result<(), Error> {
        self.serialize_unit()
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        _: Name,
        value: &T,
    ) -> Result<(), Error> {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: Name,
        _: u32,
        _: Name,
        value: &T,
    ) -> Result<(), Error> {
        value.serialize(self.enter()?)
    }
}

/// Looks into each item of a list, a map or a struct.
macro_rules! compounds {
    ($($compound:ident { $($method:ident($($key:ty)?))* })*) => {$(
        impl ser::$compound for &mut LossyValues {
            type Ok = ();
            type Error = Error;

            $(fn $method<T: Serialize + ?Sized>(&mut self, $(_: $key,)? item: &T) -> Result<(), Error> {
                item.serialize(&mut **self)
            })*

            fn end(self) -> Result<(), Error> {
                Ok(())
            }
        }
    )*};
}

compounds! {
    SerializeSeq { serialize_element() }
    SerializeTuple { serialize_element() }
    SerializeTupleStruct { serialize_field() }
    SerializeTupleVariant { serialize_field() }
    SerializeMap { serialize_key() serialize_value() }
    SerializeStruct { serialize_field(Name) }
    SerializeStructVariant { serialize_field(Name) }
}
