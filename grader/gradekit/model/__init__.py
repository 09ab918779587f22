"""Plain data, which every other layer shares. Students get this folder."""
