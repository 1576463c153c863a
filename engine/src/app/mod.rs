//! Stages, systems, time, options and statistics.
