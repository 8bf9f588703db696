"""WGSL, with the preprocessors and imports that projects add to it."""
