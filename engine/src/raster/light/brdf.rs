//! BRDFs: how much of the light from one direction a surface sends towards the eye.
//!
//! The physically based one is that of the glTF 2.0 specification, appendix B. It is multiplied by π, so
//! that a white matte surface under a light of 1 shows as 1.
//!
//! `n` is the normal, `l` leads to the light, `v` to the eye, and `h` lies halfway between those two.

use glam::Vec3;

use crate::simd::*;

/// A smoother surface would shrink a highlight to nothing.
const LEAST_ROUGHNESS: f32 = 0.05;
/// What paint, glass and other materials that are not metal reflect head on.
const DIELECTRIC_F0: f32 = 0.04;

/// The cosines between the unit vectors `n`, `l` and `v`.
#[derive(Clone, Copy)]
pub struct Cosines<S: Simd> {
    pub n_dot_l: F32s<S>,
    pub n_dot_v: F32s<S>,
    pub l_dot_v: F32s<S>,
}

impl<S: Simd> Cosines<S> {
    /// The squared length of `l + v`, which is `h` before it is normalized.
    #[inline(always)]
    fn squared_half_length(&self) -> F32s<S> {
        (self.l_dot_v * 2.0 + 2.0).at_least(1e-6)
    }
}

/// The highlight of Blinn, "Models of Light Reflection for Computer Synthesized Pictures" (1977).
#[inline(always)]
pub fn blinn_phong<S: Simd>(cosines: &Cosines<S>, shininess: f32) -> F32s<S> {
    let n_dot_h = (cosines.n_dot_l + cosines.n_dot_v) / cosines.squared_half_length().sqrt();
    power(n_dot_h, shininess)
}

/// Eight physically based surfaces.
pub struct MetallicRoughness<S: Simd> {
    pub albedo: Vec3s<S>,
    pub metallic: F32s<S>,
    pub roughness: F32s<S>,
}

/// The terms of the metallic-roughness BRDF that are the same for every light.
#[derive(Clone, Copy, Default)]
pub struct Microfacets {
    /// The fraction of the light that is reflected head on.
    f0: StoredVec3,
    /// The fraction of the rest that is scattered.
    diffuse: StoredVec3,
    /// The square of GGX's α, which is itself the square of the roughness.
    alpha_squared: Stored<f32>,
    /// The eye's part in the visibility term.
    masking: Stored<f32>,
}

/// A term that is left undivided, so that several can share one division.
struct Fraction<S: Simd> {
    numerator: F32s<S>,
    denominator: F32s<S>,
}

impl Microfacets {
    #[inline(always)]
    pub fn set<S: Simd>(&mut self, surface: &MetallicRoughness<S>, n_dot_v: F32s<S>) {
        let MetallicRoughness { albedo, metallic, roughness } = *surface;
        let roughness = roughness.at_least(LEAST_ROUGHNESS);
        let alpha_squared = (roughness * roughness) * (roughness * roughness);
        let f0 = Vec3s::splat(n_dot_v.simd, Vec3::splat(DIELECTRIC_F0)).lerp(albedo, metallic);
        let diffuse = albedo * (1.0 - metallic);
        self.f0.set(f0);
        self.diffuse.set(diffuse - diffuse * f0);
        self.alpha_squared.set(alpha_squared);
        self.masking.set(smith(n_dot_v, alpha_squared));
    }

    /// Multiplies the BRDF by `irradiance`. Where that is 0, so is the result.
    #[inline(always)]
    pub fn reflect<S: Simd>(&self, cosines: &Cosines<S>, irradiance: F32s<S>) -> Vec3s<S> {
        let simd = irradiance.simd;
        let alpha_squared = self.alpha_squared.get(simd);
        let distribution = ggx_distribution(cosines, alpha_squared);
        let visibility = smith_visibility(cosines, self.masking.get(simd), alpha_squared);
        let specular = (distribution.numerator * visibility.numerator)
            / (distribution.denominator * visibility.denominator).at_least(1e-30);

        // With F = f0 + (1 - f0) grazing, the BRDF is specular F + diffuse (1 - F). It is multiplied out
        // so that few of the products need a channel each.
        let grazing = schlick_weight(cosines.squared_half_length().sqrt() * 0.5) * irradiance;
        let head_on = irradiance - grazing;
        self.diffuse.get(simd) * head_on
            + self.f0.get(simd) * (specular * head_on)
            + Vec3s::new([specular * grazing; 3])
    }
}

/// D = α² / ((n·h)² (α² - 1) + 1)²: Walter, Marschner, Li and Torrance, "Microfacet Models for Refraction
/// through Rough Surfaces" (2007). Both sides are multiplied by the fourth power of the length of `l + v`.
#[inline(always)]
fn ggx_distribution<S: Simd>(cosines: &Cosines<S>, alpha_squared: F32s<S>) -> Fraction<S> {
    let h_dot_h = cosines.squared_half_length();
    let n_dot_h = (cosines.n_dot_l + cosines.n_dot_v).at_least(0.0);
    let n_dot_h_squared = (n_dot_h * n_dot_h).at_most(h_dot_h);
    let root = (h_dot_h - n_dot_h_squared) + n_dot_h_squared * alpha_squared;
    Fraction { numerator: alpha_squared * (h_dot_h * h_dot_h), denominator: root * root }
}

/// V = 0.5 / (n·l smith(n·v) + n·v smith(n·l)), the height-correlated term of Heitz, "Understanding the
/// Masking-Shadowing Function in Microfacet-Based BRDFs" (2014). `masking` is smith(n·v).
#[inline(always)]
fn smith_visibility<S: Simd>(
    cosines: &Cosines<S>,
    masking: F32s<S>,
    alpha_squared: F32s<S>,
) -> Fraction<S> {
    let Cosines { n_dot_l, n_dot_v, .. } = *cosines;
    let denominator = n_dot_l * masking + n_dot_v.abs() * smith(n_dot_l, alpha_squared);
    Fraction { numerator: floats(masking.simd, 0.5), denominator }
}

/// One direction's part in [`smith_visibility`].
#[inline(always)]
fn smith<S: Simd>(cosine: F32s<S>, alpha_squared: F32s<S>) -> F32s<S> {
    (cosine * cosine * (1.0 - alpha_squared) + alpha_squared).sqrt()
}

/// (1 - v·h)⁵, by which the Fresnel term goes from f0 to 1: Schlick, "An Inexpensive BRDF Model for
/// Physically-based Rendering" (1994).
#[inline(always)]
fn schlick_weight<S: Simd>(v_dot_h: F32s<S>) -> F32s<S> {
    // The limit keeps the power clear of denormals, which are slow.
    let base = (1.0 - v_dot_h).at_least(1e-4);
    (base * base) * (base * base) * base
}

/// The least roughness at which a highlight is no smaller than a pixel, so that its power does not depend
/// on where in the pixel it falls: Kaplanyan, Hill, Patney and Lefohn, "Filtering Distributions of
/// Normals for Shading Antialiasing" (2016). `variance` is the square of how far the unit normal turns
/// from one pixel to the next.
#[inline(always)]
pub fn antialiased_roughness<S: Simd>(variance: F32s<S>) -> F32s<S> {
    const PIXEL_FILTER: f32 = 0.3;
    const MOST_ALPHA_SQUARED: f32 = 0.2;
    (variance * PIXEL_FILTER).at_least(0.0).at_most(MOST_ALPHA_SQUARED).sqrt().sqrt()
}

/// What surfaces send on of the light from all sides.
pub struct EnvironmentReflectance<S: Simd> {
    /// Multiplies the blurred reflection.
    pub specular: Vec3s<S>,
    /// Multiplies the light that a matte surface would get.
    pub diffuse: Vec3s<S>,
}

/// A surface that is partly metal is a mix of a metal and a dielectric. Each of those keeps all of the
/// light if it is white, so their mix does too.
#[inline(always)]
pub fn environment_brdf<S: Simd>(
    surface: &MetallicRoughness<S>,
    n_dot_v: F32s<S>,
) -> EnvironmentReflectance<S> {
    let MetallicRoughness { albedo, metallic, roughness } = *surface;
    let split_sum = SplitSum::new(roughness, n_dot_v);
    let coat = split_sum.bounces(floats(n_dot_v.simd, DIELECTRIC_F0));
    let mut specular = Vec3s::new([coat.single; 3]);
    let mut diffuse = Vec3s::new([coat.multiple; 3]) + albedo * (1.0 - coat.single - coat.multiple);
    if metallic.simd_gt(0.0).any_true() {
        let metal = each!(k in 3 => split_sum.bounces(albedo.axis(k)));
        specular = specular.lerp(Vec3s::new(each!(k in 3 => metal[k].single)), metallic);
        diffuse = diffuse.lerp(Vec3s::new(each!(k in 3 => metal[k].multiple)), metallic);
    }
    EnvironmentReflectance { specular, diffuse }
}

/// The specular BRDF, summed over all directions, is `f0 * scale + bias`.
struct SplitSum<S: Simd> {
    scale: F32s<S>,
    bias: F32s<S>,
}

/// The fractions of the light that leave after one bounce on a facet, and after several.
struct Bounces<S: Simd> {
    single: F32s<S>,
    multiple: F32s<S>,
}

impl<S: Simd> SplitSum<S> {
    /// The fit of Karis, "Physically Based Shading on Mobile" (2014).
    #[inline(always)]
    fn new(roughness: F32s<S>, n_dot_v: F32s<S>) -> Self {
        // The eighth power of this line stands in for 2^(-9.28 n·v).
        let line = (1.0 - n_dot_v.abs() * 0.75).at_least(0.01);
        let fourth_power = (line * line) * (line * line);
        let gloss = 1.0 - roughness;
        let edge = (gloss * gloss).at_most(fourth_power * fourth_power) * gloss
            + (0.0425 - roughness * 0.0275);
        Self {
            scale: 1.04 - roughness * 0.572 - edge * 1.04,
            bias: roughness * 0.022 - 0.04 + edge * 1.04,
        }
    }

    /// Without the light that bounces between facets, rough metal is too dark: Fdez-Agüera, "A
    /// Multiple-Scattering Microfacet Model for Real-Time Image-Based Lighting" (2019).
    #[inline(always)]
    fn bounces(&self, f0: F32s<S>) -> Bounces<S> {
        let single = (f0 * self.scale + self.bias).at_least(0.0);
        let mean_fresnel = (f0 * (20.0 / 21.0) + 1.0 / 21.0).at_most(1.0);
        let bounces_again = mean_fresnel * (1.0 - self.scale - self.bias);
        Bounces { single, multiple: single * bounces_again / (1.0 - bounces_again) }
    }
}
