//! Tells the source that Bevy's primitives are in `bevy_shape`, and no longer in `bevy_math`.

fn main() {
    println!("cargo::rustc-cfg=bevy_shape");
    println!("cargo::rerun-if-changed=build.rs");
}
