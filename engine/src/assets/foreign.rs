//! Formats that the engine does not read. A file of one is refused with what to convert it to.

use std::path::Path;

use crate::error::{Error, Result};

/// What a file was meant to be.
pub(super) struct Kind {
    convert_to: &'static str,
    formats: &'static [Format],
}

struct Format {
    name: &'static str,
    /// In lower case, with spaces between them.
    extensions: &'static str,
    /// Any one of these bytes, at its offset, tells the format.
    signatures: &'static [(usize, &'static [u8])],
}

const fn format(
    name: &'static str,
    extensions: &'static str,
    signatures: &'static [(usize, &'static [u8])],
) -> Format {
    Format { name, extensions, signatures }
}

pub(super) const MODELS: Kind = Kind {
    convert_to: "glTF (.glb)",
    formats: &[
        format("FBX", "fbx", &[(0, b"Kaydara FBX"), (0, b"; FBX")]),
        format("Blender's own format", "blend", &[(0, b"BLENDER")]),
        format("Collada", "dae", &[]),
        format("STL", "stl", &[]),
        format("PLY", "ply", &[(0, b"ply\n"), (0, b"ply\r")]),
        format("USD", "usd usda usdc usdz", &[(0, b"PXR-USDC"), (0, b"#usda")]),
        format("3DS", "3ds max", &[]),
        format("3MF", "3mf", &[]),
        format("Alembic", "abc", &[(0, b"Ogawa")]),
        format("MagicaVoxel", "vox", &[(0, b"VOX ")]),
        format("Blockbench's own format", "bbmodel", &[]),
        format("IQM", "iqm", &[(0, b"INTERQUAKEMODEL")]),
        format("A Quake model", "mdl md2 md3 md5mesh", &[(0, b"IDP2"), (0, b"IDP3")]),
    ],
};

pub(super) const IMAGES: Kind = Kind {
    convert_to: "PNG",
    formats: &[
        format("GIF", "gif", &[(0, b"GIF8")]),
        format("TIFF", "tif tiff", &[(0, b"II*\0"), (0, b"MM\0*")]),
        format("DDS", "dds", &[(0, b"DDS ")]),
        format("KTX 1", "ktx", &[(0, b"\xabKTX 11")]),
        format("Basis Universal outside KTX2", "basis", &[]),
        format("AVIF", "avif", &[(4, b"ftypavi")]),
        format("HEIF", "heic heif", &[(4, b"ftyphei"), (4, b"ftypmif1")]),
        format("JPEG XL", "jxl", &[(0, b"\xff\x0a"), (4, b"JXL ")]),
        format("QOI", "qoi", &[(0, b"qoif")]),
        format("SVG", "svg", &[(0, b"<svg")]),
        format("ICO", "ico", &[]),
        format("PCX", "pcx", &[]),
        format("Netpbm", "pbm pgm ppm pnm", &[]),
        format("Photoshop's own format", "psd", &[(0, b"8BPS")]),
        format("GIMP's own format", "xcf", &[(0, b"gimp xcf")]),
        format("Krita's own format", "kra", &[]),
        format("Aseprite's own format", "ase aseprite", &[]),
    ],
};

pub(super) const FLOAT_IMAGES: Kind = Kind {
    convert_to: "Radiance HDR (.hdr) for a sky, or PNG for a texture",
    formats: &[format("OpenEXR", "exr", &[(0, b"v/1\x01")]), format("PFM", "pfm", &[])],
};

pub(super) const SOUNDS: Kind = Kind {
    convert_to: "Ogg Vorbis, MP3, FLAC or WAV",
    formats: &[
        format("Opus", "opus", &[(28, b"OpusHead")]),
        format("Speex", "spx", &[(28, b"Speex   ")]),
        format("AAC", "aac m4a mp4", &[(0, b"\xff\xf1"), (0, b"\xff\xf9"), (4, b"ftyp")]),
        format("WMA", "wma", &[(0, b"\x30\x26\xb2\x75")]),
        format("WebM", "webm weba mka", &[(0, b"\x1a\x45\xdf\xa3")]),
        format("CAF", "caf", &[(0, b"caff")]),
        format("Sun AU", "au", &[(0, b".snd")]),
        format("Big-endian WAV", "", &[(0, b"RIFX")]),
        format("QOA", "qoa", &[(0, b"qoaf")]),
        format("MIDI", "mid midi", &[(0, b"MThd"), (8, b"RMID")]),
        format("MOD tracker music", "mod", &[(1080, b"M.K."), (1080, b"M!K!"), (1081, b"CHN")]),
        format("XM tracker music", "xm", &[(0, b"Extended Module")]),
        format("S3M tracker music", "s3m", &[(44, b"SCRM")]),
        format("IT tracker music", "it", &[(0, b"IMPM")]),
    ],
};

pub(super) const FONTS: Kind = Kind {
    convert_to: "TrueType (.ttf)",
    formats: &[
        format("WOFF", "woff woff2", &[(0, b"wOFF"), (0, b"wOF2")]),
        format("A bitmap font", "fnt bdf pcf fon", &[(0, b"STARTFONT"), (0, b"info face=")]),
    ],
};

impl Kind {
    /// Refuses a file whose content, or else whose name, is that of one of the formats.
    pub fn check(&self, bytes: &[u8], path: Option<&Path>) -> Result {
        if bytes.starts_with(b"version https://git-lfs") {
            return Err(Error::new("a Git LFS pointer stands in for the file; run git lfs pull"));
        }
        let by_content = self.formats.iter().find(|format| format.has_content(bytes));
        let by_name = self.formats.iter().find(|format| path.is_some_and(|it| format.has_name(it)));
        by_content.or(by_name).map_or(Ok(()), |format| Err(self.refusal(format.name)))
    }

    pub fn refusal(&self, format: &str) -> Error {
        Error::new(format_args!("{format} is not supported; convert it to {}", self.convert_to))
    }
}

impl Format {
    fn has_content(&self, bytes: &[u8]) -> bool {
        self.signatures.iter().any(|&(offset, signature)| {
            bytes.get(offset..).is_some_and(|rest| rest.starts_with(signature))
        })
    }

    fn has_name(&self, path: &Path) -> bool {
        let extension = path.extension().unwrap_or_default();
        self.extensions.split_whitespace().any(|known| extension.eq_ignore_ascii_case(known))
    }
}
