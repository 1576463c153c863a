//! Animation clips, their player, and skinning.
