//! Applying what an edit has changed at the top level of a scene file.

use crate::scene::{AmbientOcclusion, Environment, Fog, Sky};
use crate::texture::Panorama;

/// Copies each field of a struct that differs between `$old` and `$new` to `$own`. The pattern makes a
/// field that is added later fail to compile until it is listed.
macro_rules! copy_changed {
    ($own:ident, $old:ident, $new:ident: $kind:ident { $($field:ident),* } $(but $($other:ident),*)?) => {
        let $kind { $($field,)* $($($other: _,)*)? } = $new;
        $(if *$field != $old.$field {
            $own.$field = *$field;
        })*
    };
}

/// Whatever the edit has left alone keeps the value that the game has given it.
pub(super) fn merge(own: &mut Environment, old: &Environment, new: &Environment) {
    copy_changed!(own, old, new: Environment {
        background, ambient, samples, anisotropy, tone_mapping, exposure, bloom
    } but sky, ambient_occlusion, fog, panorama);
    merge_option(
        &mut own.ambient_occlusion,
        &old.ambient_occlusion,
        &new.ambient_occlusion,
        |own, old, new| {
            copy_changed!(own, old, new: AmbientOcclusion { radius, strength });
        },
    );
    merge_option(&mut own.sky, &old.sky, &new.sky, |own, old, new| {
        copy_changed!(own, old, new: Sky { zenith, horizon, ground, lighting });
    });
    merge_option(&mut own.fog, &old.fog, &new.fog, |own, old, new| {
        copy_changed!(own, old, new: Fog { color, start, end });
    });
    merge_option(&mut own.panorama, &old.panorama, &new.panorama, merge_panorama);
}

fn merge_option<T: Clone>(
    own: &mut Option<T>,
    old: &Option<T>,
    new: &Option<T>,
    merge: impl FnOnce(&mut T, &T, &T),
) {
    match (own, old, new) {
        (Some(own), Some(old), Some(new)) => merge(own, old, new),
        (own, ..) if old.is_some() != new.is_some() => own.clone_from(new),
        _ => {}
    }
}

fn merge_panorama(own: &mut Panorama, old: &Panorama, new: &Panorama) {
    if new.image.source() != old.image.source() {
        own.image = new.image.clone();
    }
    if new.intensity() != old.intensity() {
        *own = own.clone().with_intensity(new.intensity());
    }
}
