//! The HUD and gizmos, drawn over a finished frame.
