//! Writes the files that the tests load.

use std::fs;
use std::io::Cursor;

use cubelet::{Model, Result};
use serde_json::{Value, json};

pub const UNSIGNED_BYTE: u32 = 5121;
pub const SHORT: u32 = 5122;
pub const UNSIGNED_SHORT: u32 = 5123;
pub const FLOAT: u32 = 5126;

/// Writes these files into a fresh folder and loads the first.
pub fn load(files: &[(&str, &[u8])]) -> Result<Model> {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    Model::load(folder.path().join(files[0].0))
}

/// A PNG file of one row.
pub fn png(texels: &[[u8; 4]]) -> Vec<u8> {
    let row = image::RgbaImage::from_raw(texels.len() as u32, 1, texels.concat()).unwrap();
    let mut file = Cursor::new(Vec::new());
    row.write_to(&mut file, image::ImageFormat::Png).unwrap();
    file.into_inner()
}

/// A glTF file with one buffer.
#[derive(Clone)]
pub struct Gltf {
    pub json: Value,
    pub data: Vec<u8>,
}

impl Gltf {
    /// One node, "it", with one triangle. Its positions are accessor 0, in buffer view 0.
    pub fn triangle() -> Self {
        let json = json!({
            "asset": {"version": "2.0"},
            "scenes": [{"nodes": [0]}],
            "nodes": [{"name": "it", "mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
            "buffers": [{}], "bufferViews": [], "accessors": [],
        });
        let mut file = Self { json, data: Vec::new() };
        file.floats("VEC3", &[[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]);
        file
    }

    /// The triangle with a texture two texels wide, as texture 0 of material 0.
    pub fn textured() -> Self {
        let mut file = Self::triangle();
        let uvs = file.floats("VEC2", &[[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]]);
        file.attribute("TEXCOORD_0", uvs);
        file.primitive()["material"] = json!(0);
        let view = file.view(&png(&[[255, 0, 0, 255], [0, 0, 255, 255]]));
        file.with(json!({
            "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
            "textures": [{"source": 0}],
            "images": [{"bufferView": view, "mimeType": "image/png"}],
        }))
    }

    /// The triangle on two bones. Its top corner follows "tip", which is 1 above "base", and the
    /// corner on the X axis follows both equally.
    pub fn skinned(mut self) -> Self {
        let joints = self.accessor("VEC4", UNSIGNED_BYTE, 3, &[0, 1, 0, 0].repeat(3));
        let weights = [[255, 0, 0, 0], [100, 100, 0, 0], [0, 255, 0, 0]];
        let weights = self.accessor("VEC4", UNSIGNED_BYTE, 3, weights.as_flattened());
        let normals = self.floats("VEC3", &[[0.0, 0.0, 1.0]; 3]);
        self.attribute("JOINTS_0", joints);
        self.attribute("WEIGHTS_0", weights);
        self.attribute("NORMAL", normals);
        let lowered = |y| cubelet::Transform::at(0.0, y, 0.0).matrix().to_cols_array();
        let matrices = self.floats("MAT4", &[lowered(0.0), lowered(-1.0)]);
        self.with(json!({
            "scenes": [{"nodes": [0, 1]}],
            "nodes": [
                {"name": "it", "mesh": 0, "skin": 0},
                {"name": "base", "children": [2]},
                {"name": "tip", "translation": [0, 1, 0]},
            ],
            "skins": [{"joints": [1, 2], "inverseBindMatrices": matrices}],
        }))
    }

    /// Adds an animation of one property of a node, with keys at 0 and 2 seconds.
    pub fn animate<const N: usize>(
        &mut self,
        name: &str,
        (node, path): (usize, &str),
        interpolation: &str,
        values: &[[f32; N]],
    ) {
        let input = self.floats("SCALAR", &[[0.0], [2.0]]);
        let output = self.floats(&format!("VEC{N}"), values);
        let animation = json!({
            "name": name,
            "channels": [{"sampler": 0, "target": {"node": node, "path": path}}],
            "samplers": [{"input": input, "output": output, "interpolation": interpolation}],
        });
        self.push("animations", animation);
    }

    /// Replaces top-level keys.
    pub fn with(mut self, keys: Value) -> Self {
        self.json.as_object_mut().unwrap().extend(keys.as_object().unwrap().clone());
        self
    }

    /// Sets the value at a JSON pointer, whose last key may be new.
    pub fn set(mut self, pointer: &str, value: Value) -> Self {
        let (parent, key) = pointer.rsplit_once('/').unwrap();
        self.json.pointer_mut(parent).unwrap()[key] = value;
        self
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    pub fn attribute(&mut self, name: &str, accessor: usize) {
        self.primitive()["attributes"][name] = json!(accessor);
    }

    pub fn push(&mut self, list: &str, value: Value) -> usize {
        let list = self.json.as_object_mut().unwrap().entry(list).or_insert(json!([]));
        list.as_array_mut().unwrap().push(value);
        list.as_array().unwrap().len() - 1
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.data.len(), "byteLength": bytes.len()});
        self.data.extend(bytes);
        self.data.resize(self.data.len().next_multiple_of(4), 0);
        self.json["buffers"][0]["byteLength"] = json!(self.data.len());
        self.push("bufferViews", view)
    }

    pub fn accessor(&mut self, kind: &str, component: u32, count: usize, bytes: &[u8]) -> usize {
        let view = self.view(bytes);
        let accessor =
            json!({"bufferView": view, "type": kind, "componentType": component, "count": count});
        self.push("accessors", accessor)
    }

    pub fn floats<const N: usize>(&mut self, kind: &str, elements: &[[f32; N]]) -> usize {
        self.accessor(kind, FLOAT, elements.len(), &float_bytes(elements.as_flattened()))
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut text = self.json.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let word = |value: usize| (value as u32).to_le_bytes();
        let length = 28 + text.len() + self.data.len();
        let header = [*b"glTF", word(2), word(length), word(text.len()), *b"JSON"];
        let data_header = [word(self.data.len()), *b"BIN\0"];
        [header.as_flattened(), &text, data_header.as_flattened(), &self.data].concat()
    }

    pub fn load(&self) -> Result<Model> {
        load(&[("model.glb", &self.glb())])
    }
}

pub fn float_bytes(numbers: &[f32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}
