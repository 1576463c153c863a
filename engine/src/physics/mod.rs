//! Rays and collisions.
