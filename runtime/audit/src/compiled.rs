//! What can be said of a compiled rule from its plans alone.
