"""What the readers of Python, JavaScript and GDScript share. Rust and WGSL use a little of it."""
