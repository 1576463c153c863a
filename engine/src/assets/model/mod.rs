//! glTF and OBJ models.
