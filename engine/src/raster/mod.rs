//! The software pipeline: instances and a view in, pixels out.
//!
//! 1. [`gather`] culls instances against the frustum and lists, for each tile of the screen, those
//!    that may touch it.
//! 2. [`visibility`] draws a tile's list from near to far into depths and triangle IDs, and drops what
//!    is already hidden.
//! 3. [`shadow`] runs the first two again from the sun, over just the ground that the camera sees.
//! 4. [`shade`] colours each pixel of the tile once.
//!
//! [`pipeline`] shares this work out among the threads.

mod gather;
mod grid;
mod instances;
mod output;
mod pass;
mod pipeline;
mod scenery;
mod shade;
mod shadow;
mod tally;
mod view;
mod visibility;
mod worker;

pub(crate) use instances::{Batch, Family, Instances, Places};
pub(crate) use output::Target;
pub(crate) use pass::Culling;
pub(crate) use pipeline::{Outcome, Pipeline, Shot};
pub(crate) use scenery::{Beam, Haze, Lamp, Scenery, Style};
pub(crate) use view::Lens;
