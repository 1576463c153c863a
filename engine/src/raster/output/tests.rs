use glam::{IVec2, Vec3};

use super::blend::Source;
use super::finish::TilePixels;
use super::light_buffer::LightBuffer;
use crate::raster::rasterize::coords::SampleCoords;
use crate::raster::uniforms::{ToneCurve, ToneUniforms};
use crate::simd::*;

fn black_buffer() -> LightBuffer {
    let mut buffer = LightBuffer::default();
    buffer.start(1.0);
    buffer
}

#[test]
fn neutral_tone_mapping_keeps_a_lit_colour_and_rolls_bright_light_off() {
    let neutral = ToneUniforms { curve: ToneCurve::Neutral, ..ToneUniforms::PLAIN };
    let shown = |light: Vec3| neutral.flat_color(Vec3s::splat(baseline(), light))[0];
    // A surface that is not metal adds 0.04 to its colour.
    assert_eq!(shown(crate::Color::hex(0xc08040).to_vec3() + 0.04), 0xc08040);
    assert_eq!(
        [1.0, 4.0, f32::INFINITY, f32::NAN].map(|grey| shown(Vec3::splat(grey)) & 255),
        [240, 253, 255, 0]
    );
}

/// The curve here is the formula that Sobotka's table is made from, with a slope of 2 at middle grey.
#[test]
fn agx_follows_its_curve_and_takes_a_pure_colour_to_white() {
    let agx = ToneUniforms { curve: ToneCurve::Agx, ..ToneUniforms::PLAIN };
    let shown = |light: Vec3| agx.flat_color(Vec3s::splat(baseline(), light))[0];
    for stops in (-100..65).map(|tenths| f64::from(tenths) / 10.0) {
        let [length, power] = if stops < 0.0 { [10.0, 3.0] } else { [6.5, 3.25] };
        let [line, end] = [stops.abs(), length].map(|stops: f64| 2.0 * stops / 16.5);
        let bend = (end / 0.5).powf(power) - 1.0;
        let rise = line / (1.0 + bend * (line / end).powf(power)).powf(1.0 / power);
        let expected = 255.0 * (0.5 + rise.copysign(stops));
        let level = shown(Vec3::splat(0.18 * stops.exp2() as f32)) & 255;
        assert!(
            (f64::from(level) - expected).abs() < 1.0,
            "{level} for {expected} at {stops} stops"
        );
    }
    assert_eq!([Vec3::ZERO, Vec3::NAN, Vec3::Z * 1e3].map(shown), [0, 0, 0xffffff]);
}

#[test]
fn fragments_of_one_pixel_are_blended_in_order() {
    let simd = baseline();
    let mut buffer = black_buffer();
    let light = F32s::load_array(simd, [0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 1.0]);
    let source = Source::new(Vec3s::new([light; 3]), false);
    buffer.blend_scattered(
        SampleCoords(ints(simd, 0)),
        ints(simd, 1),
        false,
        &source,
        floats(simd, 0.5),
    );
    assert_eq!(buffer.light.get(simd, 0).x[0], 0.625);
}

#[test]
fn samples_are_averaged_in_linear_light() {
    let simd = baseline();
    let mut buffer = black_buffer();
    // Pixel `n` has `n` white samples.
    let covers = each!(sample in 4 => lane_numbers(simd).simd_gt(sample as i32));
    let alphas = covers.map(|covers| covers.select(floats(simd, 1.0), floats(simd, 0.0)));
    buffer.blend_samples(0, 0, &Source::new(Vec3s::splat(simd, Vec3::Z), false), alphas);
    let mut pixels = TilePixels::default();
    pixels.encode(simd, &buffer.light, &buffer.shaded, IVec2::new(5, 1), ToneUniforms::PLAIN);
    assert_eq!(pixels.0[..5], [0, 137, 188, 225, 255]);
}
