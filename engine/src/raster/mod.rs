//! The software pipeline.
