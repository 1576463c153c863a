//! Input state and actions.
